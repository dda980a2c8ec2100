package page

import (
	"errors"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
)

const markupScenario = `
name = "</title></script><img src=x onerror=\"window.attacked=1\">"
description = "<b>bold</b> \u001b[31m"
app = '''
CREATE STREAM ` + "`<img src=x>`" + ` (` + "`</dt><img>`" + ` string); -- </pre><img><!--
INSERT INTO O SELECT * FROM ` + "`<img src=x>`" + `;
'''
timeline = [{ at = 0, send."<img src=x>" = ["</script><!--<script><img src=x>"], expect.O = ["<img>\u2028"] }]`

const faultScenario = `
app = "CREATE STREAM S (s string); INSERT INTO O SELECT str:upper(s) AS s FROM S;"
timeline = [{ at = 5, send.S = [{}], expect.O = [] }]`

// TestPageInBrowser runs testdata/browser.js in a page. The script expects these scenarios, in this order.
func TestPageInBrowser(t *testing.T) {
	browser := findBrowser(t)
	text := renderPage(t,
		checkOnCore(t, readTemperatureExample(t)),
		checkOnCore(t, readTemperatureExample(t, "26.5, 27.0", "26.5, 26.0", "09:02:10", "09:02:05")),
		checkOnCore(t, markupScenario),
		checkOnCore(t, formatSlidingScenario(10_000)),
		checkOnCore(t, faultScenario),
		conformance.NewLoadErrorVerdict("broken.toml", errors.New("no such file")))
	script, err := os.ReadFile("testdata/browser.js")
	if err != nil {
		t.Fatal(err)
	}
	directory := t.TempDir()
	path := filepath.Join(directory, "page.html")
	if err := os.WriteFile(path, []byte(strings.Replace(text, "</body>", "<script>"+string(script)+"</script></body>", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + filepath.Join(directory, "profile"), "--window-size=1600,1000", "--dump-dom",
	}
	if os.Geteuid() == 0 { // as root, Chromium starts only without its sandbox
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), browser, append(args, (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())...).Output()
	if err != nil {
		t.Fatal(err)
	}
	result := regexp.MustCompile(`(?s)<output>(.*)</output>`).FindSubmatch(dom)
	if result == nil {
		t.Fatal("the script did not write its output element")
	}
	if actual := html.UnescapeString(string(result[1])); actual != "passed" {
		t.Error(actual)
	}
}

func findBrowser(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && !testing.Short() {
			return path
		}
	}
	t.Skip("this test needs Chromium on PATH, and no -short")
	return ""
}
