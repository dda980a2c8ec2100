package update

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/source"
)

const (
	failingScenario = testApp + `timeline = [{ at = 1, send.In = ["é", 1], expect.Out = ["é", 2] }]` + "\n"
	passingScenario = testApp + `timeline = [{ at = 1, send.In = ["é", 1], expect.Out = ["é", 1] }]` + "\n"
)

func writeTempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func assertFile(t *testing.T, path, expected string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(expected, string(got)); diff != "" {
		t.Errorf("-expected +got:\n%s", diff)
	}
}

func mustUpdate(t *testing.T, path string) Summary {
	t.Helper()
	summary, err := RewriteExpectations(t.Context(), path, conformance.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func TestPreservesByteOrderMark(t *testing.T) {
	for _, mark := range []string{"", "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"} {
		encode := getEncoding([]byte(mark)).NewEncoder().String
		before, _ := encode(failingScenario)
		after, _ := encode(passingScenario)
		if !strings.HasPrefix(after, mark) {
			t.Fatalf("the encoding for %q does not write that mark", mark)
		}
		path := writeTempFile(t, "s.toml", before)
		mustUpdate(t, path)
		assertFile(t, path, after)
	}
}

func TestPreservesSymlinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	target, link := writeTempFile(t, "target.toml", failingScenario), filepath.Join(t.TempDir(), "link.toml")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(target)
	mustUpdate(t, link)
	assertFile(t, target, passingScenario)
	if after, _ := os.Stat(target); after.Mode() != before.Mode() {
		t.Errorf("mode: expected %v, got %v", before.Mode(), after.Mode())
	}
}

func TestDoesNotReplacePassingFile(t *testing.T) {
	path := writeTempFile(t, "s.toml", passingScenario)
	before, _ := os.Stat(path)
	summary := mustUpdate(t, path)
	if after, _ := os.Stat(path); summary.Rewritten || !os.SameFile(before, after) {
		t.Error("the file was replaced")
	}
}

func TestRejectsConcurrentModification(t *testing.T) {
	path := writeTempFile(t, "s.toml", failingScenario+"# saved just now\n")
	if err := replaceFile(source.NewFile(path, failingScenario), passingScenario); err == nil {
		t.Error("expected an error, got none")
	}
	assertFile(t, path, failingScenario+"# saved just now\n")
}

func TestDoesNotWriteAfterFailure(t *testing.T) {
	for name, text := range map[string]string{
		"an invariant violation": failingScenario + "[[invariant]]\neach = 'Out'\nholds = 'n > 1'\n",
		"a fault":                strings.Replace(failingScenario, "Both[n > 0]", "Both[math:parseInt(k) > 0]", 1),
	} {
		t.Run(name, func(t *testing.T) {
			path := writeTempFile(t, "s.toml", text)
			if summary := mustUpdate(t, path); summary.Rewritten || summary.Verdict.Outcome != conformance.Failed {
				t.Errorf("expected a failure and no update, got %s", summary)
			}
			assertFile(t, path, text)
		})
	}
}

func TestRecordsWithoutATimeline(t *testing.T) {
	const ticks = "app = \"CREATE TRIGGER T AT EVERY 1 sec; INSERT INTO Out FROM T;\"\nuntil = 1000"
	expected := ticks + "\n\n[[timeline]]\nat = 0\nexpect.Out = []\n\n[[timeline]]\nat = 1000\nexpect.Out = [1000]"
	if diff := cmp.Diff(expected, mustUpdateText(t, ticks)); diff != "" {
		t.Error(diff)
	}
}

func TestRecordsBeforeTheFirstStep(t *testing.T) {
	const (
		ticks = "app = \"CREATE TRIGGER T AT 'start'; INSERT INTO Out FROM T;\"\nstart = 5 # early\n"
		first = "\n# late\n[[timeline]]\nat = '+1s'\n"
	)
	if diff := cmp.Diff(ticks+"\n[[timeline]]\nat = '+0s'\nexpect.Out = [5]\n"+first, mustUpdateText(t, ticks+first)); diff != "" {
		t.Error(diff)
	}
}

func TestRecordsOutputOfLogRows(t *testing.T) {
	const input = "\n[[input]]\nstream = 'In'\nfile = 'in.csv'\n"
	path := writeTempFile(t, "s.toml", testApp+"timeline = [\n  { at = '+5s', send.In = ['b', -2] },\n]"+input)
	if err := os.WriteFile(filepath.Join(filepath.Dir(path), "in.csv"), []byte("time,k,n\n2000,a,1\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	mustUpdate(t, path)
	assertFile(t, path, testApp+`timeline = [
  { at = 1970-01-01T00:00:02Z, expect.Out = ["a", 1] },
  { at = '+3s', send.In = ['b', -2] },
]`+input)
}

func TestRecordsObjects(t *testing.T) {
	const objects = "app = 'CREATE STREAM In (o object); INSERT INTO Out FROM In;'\n"
	before := objects + `timeline = [{ at = 1, send.In = [[{ "a b" = [1, {}] }]], expect.Out = [7] }, { at = 2, send.In = [[[]]] }]`
	expected := objects + `timeline = [{ at = 1, send.In = [[{ "a b" = [1, {}] }]], expect.Out = [[{ "a b" = [1, {}] }]] }, ` +
		`{ at = 2, send.In = [[[]]] }, { at = 2, expect.Out = [[[]]] }]`
	if diff := cmp.Diff(expected, mustUpdateText(t, before)); diff != "" {
		t.Error(diff)
	}
}

func TestPreservesMatchingRowsInLongList(t *testing.T) {
	var sent, partial []string
	for n := 1; n <= 300; n++ {
		sent, partial = append(sent, fmt.Sprintf(`["a", %d]`, n)), append(partial, fmt.Sprintf("{ n = %d }", n))
	}
	file := func(expected ...string) string {
		return fmt.Sprintf("%stimeline = [{ at = 1, send.In = [%s], expect.Out = [%s] }]", testApp, strings.Join(sent, ", "), strings.Join(expected, ", "))
	}
	middle := strings.Join(partial[1:299], ", ")
	if diff := cmp.Diff(file(sent[0], middle, sent[299]), mustUpdateText(t, file(middle))); diff != "" {
		t.Error(diff)
	}
}

func TestFileSizeLimit(t *testing.T) {
	before := testApp + `timeline = [{ at = 0, every = "1s", count = 30, send.In = ["a", 1] }, { at = 0, every = "2s", count = 9, send.In = ["b", 2] }]`
	size := len(mustUpdateText(t, before))
	for limit, fits := range map[int]bool{size: true, size - 1: false, 50: false} {
		after, _, err := updater{maxSize: limit}.updateText(t.Context(), source.NewFile("s.toml", before))
		if fits != (err == nil) || fits && len(after) != size || !fits && !strings.Contains(err.Error(), source.FormatByteSize(limit)) {
			t.Errorf("limit %d: expected success to be %t, got the error %v", limit, fits, err)
		}
	}
}

func BenchmarkUpdate(b *testing.B) {
	for name, step := range map[string]string{
		"record":  `  { at = %d, send.In = ["a", %[1]d] },` + "\n",
		"correct": `  { at = %d, send.In = ["a", %[1]d], expect.Out = ["b", 0] },` + "\n",
		"instant": `  { at = 0, send.In = ["a", %d], expect.Out = ["b", 0] },` + "\n",
	} {
		for _, steps := range []int{100, 10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", name, steps), func(b *testing.B) {
				text := []byte(testApp + "timeline = [\n")
				for i := range steps {
					text = fmt.Appendf(text, step, i+1)
				}
				for b.Loop() {
					mustUpdateText(b, string(text)+"]\n")
				}
			})
		}
	}
}
