package scenario

import (
	"github.com/windowsim/windowsim/sim/invariant"
)

var invariantKeys = []string{"name", "each", "holds"}

func (l *loader) parseInvariants() ([]*invariant.Parsed, error) {
	list := l.root.FindChild("invariant")
	if err := requireTableArray(list); err != nil {
		return nil, err
	}
	var all []*invariant.Parsed
	for table := range list.IterateChildren() {
		const description = "an invariant"
		declaration := invariant.Declaration{Pos: table.GetPosition()}
		err := getFirstError(
			validateKeys(table, invariantKeys, description),
			readOptional(table.FindChild("name"), readString, &declaration.Name),
			readOptional(table.FindChild("each"), readName, &declaration.Each),
			readRequired(table, description, "holds", readExcerpt, &declaration.Holds),
		)
		if err != nil {
			return nil, err
		}
		if table.FindChild("each").IsPresent() && !l.symbols.HasName(declaration.Each.Text) {
			return nil, l.newUnknownStreamError(declaration.Each)
		}
		parsed, err := invariant.Parse(declaration)
		if err != nil {
			return nil, err
		}
		all = append(all, parsed)
	}
	return all, nil
}

func (l *loader) compileInvariants(all []*invariant.Parsed) error {
	for _, parsed := range all {
		compiled, err := parsed.CompileFor(l.App, l.Tolerance)
		if err != nil {
			return err
		}
		l.Invariants = append(l.Invariants, compiled)
	}
	return nil
}
