package update

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/windowsim/windowsim/sim/source"
)

var rewriteCases = flag.Bool("rewrite", false, "record the second half of each case in testdata/cases.txtar")

// testApp forwards the positive rows of In immediately, and those of Slow every 10 seconds.
const testApp = `app = '''
CREATE STREAM In (k string, n int);
CREATE STREAM Slow (k string, n int);
CREATE STREAM Keep (k string, n int);
CREATE SINK STREAM Out (k string, n int);
CREATE TABLE Kept (k string, n int);
INSERT INTO Both FROM In;
INSERT INTO Both FROM Slow WINDOW TUMBLING_TIME(10 sec);
INSERT INTO Out FROM Both[n > 0];
INSERT INTO Kept FROM Keep;
'''
`

// mustUpdateText returns a scenario's text after an update.
func mustUpdateText(t testing.TB, text string) string {
	t.Helper()
	after, summary, err := updater{maxSize: source.MaxFileSize}.updateText(t.Context(), source.NewFile("case.toml", text))
	if err != nil {
		t.Fatal(source.FormatError(err))
	}
	if !summary.Rewritten {
		return text
	}
	return after
}

func TestCases(t *testing.T) {
	const path, divider = "testdata/cases.txtar", "# becomes\n"
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			before, expected, _ := strings.Cut(string(file.Data), divider)
			if *rewriteCases {
				expected = strings.TrimPrefix(mustUpdateText(t, testApp+before), testApp)
				archive.Files[i].Data = []byte(before + divider + expected)
			}
			for _, newline := range []string{"\n", "\r\n"} {
				file := func(text string) string { return strings.ReplaceAll(testApp+text, "\n", newline) }
				if diff := cmp.Diff(file(expected), mustUpdateText(t, file(before))); diff != "" {
					t.Errorf("with %q (-expected +got):\n%s", newline, diff)
				}
				if diff := cmp.Diff(file(expected), mustUpdateText(t, file(expected))); diff != "" {
					t.Errorf("a second update with %q:\n%s", newline, diff)
				}
			}
		})
	}
	if *rewriteCases {
		if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
