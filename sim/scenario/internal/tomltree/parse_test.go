package tomltree

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"

	"github.com/windowsim/windowsim/sim/source"
)

var seedDocuments = []string{
	"",
	"a = 1\n'b c'.d = 'x' # note\n\"\\u00e9\" = 1.5e3\n\"\" = true",
	"a = [1, [2, 3,], { b = [4, 5], c.d = 6, c.e = { f = ']', g = [] }, }, # ], {\n \"\\\",\", ''',''''', {}]\nz = [0, 0]",
	"[a.b]\nc = 1\n[a]\nd.e = 2\n[a.d.f]\n[[g]]\n[g.h]\n[[ g ]]\n[g.h]\ni = [1, 2]\n[[g.j]]",
	"a = 09:00:10\nb = 2026-01-02 09:00:10Z\nc = [-inf, +nan, 0xff, 1_0]",
	"t = {a=1,b=1,c=1,d=1,e=1,f=1,g=1,h=1,i=1,j=1,k=1,l=1,m=1,n=1,o=1,p=1,q=1,r.x=1,s=1,r.y=1}",
	// Invalid TOML.
	"a = 1\na = 2", "a = 1\n'a' = 2", "a = { b = 1, b = 2 }", "a = {}\na.b = 1", "a = {}\n[a.b]", "a = 1\n[a.b]",
	"[a]\n[a]", "a.b = 1\n[a]", "[a.b]\n[a]\nb.c = 1", "[a.b.c]\n[a]\nb.d = 1", "a = []\n[[a]]", "[[a]]\n[a]", "[a]\n[[a]]", "[a.b]\n[[a]]",
	"t = {a=1,b=1,c=1,d=1,e=1,f=1,g=1,h=1,i=1,j=1,k=1,l=1,m=1,n=1,o=1,p=1,q=1,r=1,s=1,r=2}",
	"a = [1,,2]", "a = [1,", "a = [1, 2}", "a = { b = 1,, }", "a = [1, 'x]", "[a,b]", "a = 2026-01-02T9:00:00",
}

// describeTree returns one line per node, with all its properties.
func describeTree(n Node, indent string) (lines []string) {
	for child := range n.IterateChildren() {
		lines = append(lines, fmt.Sprintf("%s%q %v %v %v %v %q", indent, child.GetKey(), child.GetKind(), child.GetForm(), child.getEntrySpan(), child.getSpan(), child.GetText()))
		lines = append(lines, describeTree(child, indent+" ")...)
	}
	return lines
}

// buildStructure returns the tables and arrays as go-toml decodes them, with every scalar replaced by true.
func buildStructure(n Node) any {
	table, array := map[string]any{}, []any{}
	for child := range n.IterateChildren() {
		table[child.GetKey()] = buildStructure(child)
		array = append(array, table[child.GetKey()])
	}
	switch n.GetKind() {
	case Table:
		return table
	case Array:
		return array
	}
	return true
}

func eraseScalars(decoded any) any {
	switch decoded := decoded.(type) {
	case map[string]any:
		for key, v := range decoded {
			decoded[key] = eraseScalars(v)
		}
	case []any:
		for i, v := range decoded {
			decoded[i] = eraseScalars(v)
		}
	default:
		return true
	}
	return decoded
}

// hasUncheckedValue reports whether n contains a value whose range Parse does not check.
func hasUncheckedValue(n Node) bool {
	for child := range n.IterateChildren() {
		if hasUncheckedValue(child) {
			return true
		}
	}
	_, intErr := n.ParseInt()
	_, floatErr := n.ParseFloat()
	return n.GetKind() == Time || n.GetKind() == Integer && intErr != nil || n.GetKind() == Float && floatErr != nil
}

// FuzzParse compares Parse with go-toml's decoder, and with a parse that splits at every comma.
func FuzzParse(f *testing.F) {
	for _, text := range seedDocuments {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := source.NewFile("f", text)
		root, err := Parse(file)
		splitRoot, splitErr := parseSegments(file, 1)
		if (err == nil) != (splitErr == nil) || !cmp.Equal(describeTree(root, ""), describeTree(splitRoot, "")) {
			t.Fatalf("unsplit: %v %q\nsplit: %v %q", err, describeTree(root, ""), splitErr, describeTree(splitRoot, ""))
		}
		decoded := map[string]any{}
		decodeErr := toml.Unmarshal([]byte(text), &decoded)
		located, _ := errors.AsType[*source.Error](err)
		switch {
		case err != nil && located == nil:
			t.Fatalf("expected an error with a position, got %v", err)
		case err != nil && decodeErr == nil && !strings.Contains(located.Message, "deeper than the limit"):
			t.Fatalf("expected no error, got %v", err)
		case err == nil && decodeErr != nil && !hasUncheckedValue(root):
			t.Fatalf("expected an error like %v, got none", decodeErr)
		case err == nil && decodeErr == nil && !cmp.Equal(buildStructure(root), eraseScalars(decoded)):
			t.Fatal(cmp.Diff(buildStructure(root), decoded))
		}
	})
}

func mustParse(t *testing.T, text string) Node {
	t.Helper()
	root, err := Parse(source.NewFile("f", text))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestSpans(t *testing.T) {
	const text = "a . b = [ # [\n [1], {c = 2} ]\n[[ d ]]"
	root := mustParse(t, text)
	list := root.FindChild("a").FindChild("b")
	got := []string{text[list.getEntrySpan().from:list.getEntrySpan().to]}
	for _, parent := range []Node{list, root.FindChild("d")} {
		for child := range parent.IterateChildren() {
			got = append(got, child.GetRawText())
		}
	}
	if diff := cmp.Diff([]string{"a . b = [ # [\n [1], {c = 2} ]", "[1]", "{c = 2}", "[[ d ]]"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestConsumeChildrenPreservesOtherNodes(t *testing.T) {
	const stepCount = 3 * pageSize
	root := mustParse(t, strings.Repeat("[[a]]\nx = [1, 2]\n", stepCount)+"[b]\ny = 3\n"+strings.Repeat("[[a]]\nx = [1, 2]\n", stepCount))
	var consumed string
	for n := range root.FindChild("a").ConsumeChildren() {
		consumed += n.FindChild("x").GetRawText()
	}
	if consumed != strings.Repeat("[1, 2]", 2*stepCount) || root.FindChild("a").CountChildren() != 0 || root.FindChild("b").FindChild("y").GetRawText() != "3" {
		t.Errorf("consumed %d bytes; remaining nodes: %q", len(consumed), describeTree(root, ""))
	}
	if root.document.pages[1] != nil {
		t.Error("expected the page of consumed steps to be released")
	}
}

func TestExcerptMapsToFileOffsets(t *testing.T) {
	for literal, expected := range map[string]string{
		`'a\n@'`:                                  `a\n@`,
		`"\t\"\x41\u00e9\U0001F600\\@"`:           "\t\"Aé😀\\@",
		"'''\r\na\\\r\n@'''":                      "a\\\n@",
		"\"\"\"\na \\  \r\n\n  é\\r\r\n@\"\"\"\"": "a é\r\n@\"",
	} {
		text := "s = " + literal
		excerpt := mustParse(t, text).FindChild("s").GetExcerpt()
		if excerpt.Text != expected {
			t.Errorf("%s: expected %q, got %q", literal, expected, excerpt.Text)
		}
		if got := excerpt.Locate(strings.Index(expected, "@")).Offset; got != strings.Index(text, "@") {
			t.Errorf("%s: expected the @ at offset %d, got %d", literal, strings.Index(text, "@"), got)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	for _, nest := range []func(int) string{
		func(n int) string { return "a = " + strings.Repeat("[", n) + strings.Repeat("]", n) },
		func(n int) string { return "a = " + strings.Repeat("{a=", n) + "1" + strings.Repeat("}", n) },
		func(n int) string { return strings.Repeat("a.", n) + "a = 1" },
	} {
		mustParse(t, nest(maxDepth))
		if _, err := Parse(source.NewFile("f", nest(maxDepth+1))); err == nil || !strings.Contains(err.Error(), "limit of 256") {
			t.Errorf("%s: expected a depth limit error, got %v", nest(2), err)
		}
	}
}

func TestQuotedStringRoundTrip(t *testing.T) {
	for _, text := range []string{"", "plain", "a b", "\nit's'\n'", `'''"""\`, "\r\n\x00\x1b\u202e\U000E0001é"} {
		root := mustParse(t, fmt.Sprintf("%s = [%s, %s]", QuoteKey(text), QuoteString(text), QuoteLines(text)))
		if root.FindChild(text).CountChildren() != 2 {
			t.Errorf("expected 2 elements under the key %q", text)
		}
		for n := range root.FindChild(text).IterateChildren() {
			if n.GetText() != text {
				t.Errorf("expected %q, got %q", text, n.GetText())
			}
		}
	}
}
