package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/sim/source"
)

func getFirstError(errs ...error) error { return cmp.Or(errs...) }

// readOptional stores the result of read in target, unless n is absent.
func readOptional[T any](n tomltree.Node, read func(tomltree.Node) (T, error), target *T) (err error) {
	if n.IsPresent() {
		*target, err = read(n)
	}
	return err
}

// readRequired is [readOptional] for a key that table must have. description names the table in errors.
func readRequired[T any](table tomltree.Node, description, key string, read func(tomltree.Node) (T, error), target *T) error {
	n := table.FindChild(key)
	if !n.IsPresent() {
		return source.Errorf(table.GetPosition(), "%s requires the key %s", description, key)
	}
	return readOptional(n, read, target)
}

// validateKeys rejects a key of table that is not in known. description names the table in errors.
func validateKeys(table tomltree.Node, known []string, description string) error {
	if table.GetKind() != tomltree.Table {
		return source.Errorf(table.GetPosition(), "expected a table for %s, got %s", description, describeValue(table))
	}
	for n := range table.IterateChildren() {
		key := n.GetKey()
		if slices.Contains(known, key) {
			continue
		}
		err := source.Errorf(n.GetKeyPosition(), "unknown key %.100s in %s", key, description)
		if table.GetForm() == tomltree.Header && slices.Contains(fileKeys, key) {
			return err.WithFix("a key belongs to the header above it; move this one before the first header")
		}
		return err.WithSuggestion(key, known).WithFix("the keys are %s", strings.Join(known, ", "))
	}
	return nil
}

// describeValue formats a value for an error message.
func describeValue(n tomltree.Node) string {
	switch n.GetKind() {
	case tomltree.Table, tomltree.Array:
		return n.GetKind().String()
	case tomltree.String:
		return fmt.Sprintf("the string %.60q", n.GetText())
	default:
		return fmt.Sprintf("%.60s", n.GetRawText())
	}
}

func newTypeError(n tomltree.Node, expected string) *source.Error {
	if n.GetKey() == "" {
		return source.Errorf(n.GetPosition(), "expected %s, got %s", expected, describeValue(n))
	}
	return source.Errorf(n.GetPosition(), "%.100s: expected %s, got %s", n.GetKey(), expected, describeValue(n))
}

// requireKind rejects a value that is present and not of the given kind.
func requireKind(n tomltree.Node, kind tomltree.Kind, expected string) error {
	if n.IsPresent() && n.GetKind() != kind {
		return newTypeError(n, expected)
	}
	return nil
}

func requireTable(n tomltree.Node) error { return requireKind(n, tomltree.Table, "a table") }

// requireTableArray rejects a value that is present and not an array, for a key that requires [[key]] tables.
func requireTableArray(n tomltree.Node) error {
	if n.IsPresent() && n.GetKind() != tomltree.Array {
		return newTypeError(n, "an array of tables").WithFix("start each with [[%s]], or write %[1]s = [{ … }]", n.GetKey())
	}
	return nil
}

func readString(n tomltree.Node) (string, error) {
	return n.GetText(), requireKind(n, tomltree.String, "a string")
}

func readBool(n tomltree.Node) (bool, error) {
	return n.ParseBool(), requireKind(n, tomltree.Bool, "true or false")
}

func readExcerpt(n tomltree.Node) (source.Excerpt, error) {
	if _, err := readString(n); err != nil {
		return source.Excerpt{}, err
	}
	return n.GetExcerpt(), nil
}

func readName(n tomltree.Node) (query.Name, error) {
	text, err := readString(n)
	return query.Name{Pos: n.GetPosition(), Text: text}, err
}

func readNames(list tomltree.Node) ([]query.Name, error) {
	if err := requireKind(list, tomltree.Array, `an array of names, as in ["a", "b"]`); err != nil {
		return nil, err
	}
	var names []query.Name
	for n := range list.IterateChildren() {
		name, err := readName(n)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

func getKeyName(n tomltree.Node) query.Name {
	return query.Name{Pos: n.GetKeyPosition(), Text: n.GetKey()}
}
