package scenario

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type schemaNode struct {
	Properties, Definitions map[string]schemaNode
	Required, Enum          []string
	Description             string
	AdditionalProperties    any
}

func TestSchemaMatchesLoader(t *testing.T) {
	var root schemaNode
	if err := json.Unmarshal([]byte(Schema), &root); err != nil {
		t.Fatal(err)
	}
	root.Definitions["file"] = root
	for name, table := range map[string]struct {
		keys []string
		// sample has a valid value for each required key, which replace the … in template.
		sample   map[string]string
		template string
	}{
		"file":      {fileKeys, nil, "…\n" + oneStep},
		"step":      {stepKeys, map[string]string{"at": "1"}, oneStep + "[[timeline]]\n…"},
		"invariant": {invariantKeys, map[string]string{"holds": "'count(In) > 0'"}, oneStep + "[[invariant]]\n…"},
		"range":     {rangeKeys, map[string]string{"min": "1", "max": "2"}, oneStep + "[domain.In.n]\n…"},
		"input":     {inputKeys, map[string]string{"stream": "'In'", "file": "'testdata/in.csv'"}, oneStep + "[[input]]\n…"},
	} {
		t.Run(name, func(t *testing.T) {
			node := root.Definitions[name]
			if diff := cmp.Diff(slices.Sorted(slices.Values(table.keys)), slices.Sorted(maps.Keys(node.Properties))); diff != "" {
				t.Errorf("keys (-loader +schema):\n%s", diff)
			}
			if node.AdditionalProperties != false {
				t.Error("the schema allows unknown keys")
			}
			loadsWith := func(key, text string) bool {
				values := map[string]string{}
				maps.Copy(values, table.sample)
				values[key] = text
				var lines string
				for key, text := range values {
					if text != "" {
						lines += key + " = " + text + "\n"
					}
				}
				_, err := readScenario(testApp+strings.Replace(table.template, "…", lines, 1), Options{})
				return err == nil
			}
			for key, property := range node.Properties {
				if property.Description == "" {
					t.Errorf("%s has no description", key)
				}
				if loadsWith(key, "") == slices.Contains(node.Required, key) {
					t.Errorf("the schema and the loader disagree on whether %s is required", key)
				}
				for _, choice := range property.Enum {
					if !loadsWith(key, "'"+choice+"'") || loadsWith(key, "'other'") {
						t.Errorf("%s: expected the loader to accept exactly %q", key, property.Enum)
					}
				}
			}
		})
	}
}
