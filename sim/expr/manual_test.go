package expr

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the reference tables in the manual")

const manualPath = "../../docs/reference/functions.md"

// formatReferenceTable returns the Markdown table of the functions in namespaces.
func formatReferenceTable(namespaces string) string {
	table := "| Function | Type | Result |\n| --- | --- | --- |\n"
	for _, f := range functions {
		namespace, _, qualified := strings.Cut(f.Name, ":")
		if !qualified {
			namespace = "core"
		}
		if !strings.Contains(namespaces, namespace) {
			continue
		}
		result := "`" + f.resultType.String() + "`"
		switch {
		case len(f.parameters) > 0 && f.parameters.getParameter(1).name == typeName.name:
			result = "`type`"
		case len(f.parameters) > 0 && f.parameters.getParameter(1).hasFlag(sameType):
			result = "that of the values"
		}
		var nonNullNames []string
		for _, p := range f.parameters {
			if p.hasFlag(nonNull) {
				nonNullNames = append(nonNullNames, "`"+p.name+"`")
			}
		}
		if nonNullNames != nil {
			f.doc += ". A null " + strings.Join(nonNullNames, " or ") + " is a fault"
		}
		table += fmt.Sprintf("| `%s` | %s | %s |\n", &f, result, f.doc)
	}
	return table
}

func TestManualListsEveryFunction(t *testing.T) {
	data, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	manual := strings.ReplaceAll(string(data), "\r\n", "\n")
	tables := regexp.MustCompile(`<!-- functions: (.*) -->\n(\|.*\n)*`)
	expected := tables.ReplaceAllStringFunc(manual, func(table string) string {
		marker, _, _ := strings.Cut(table, "\n")
		return marker + "\n" + formatReferenceTable(tables.FindStringSubmatch(table)[1])
	})
	if *update {
		if err := os.WriteFile(manualPath, []byte(expected), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if manual != expected {
		t.Error("the manual is out of date: run go test ./sim/expr -update")
	}
	for _, f := range functions {
		if !strings.Contains(expected, f.String()) {
			t.Errorf("no table in the manual has the namespace of %s", f.Name)
		}
	}
}
