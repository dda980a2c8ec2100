package markdown

import (
	"errors"
	"regexp"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

const definitionSyntax = `(?i:(?:create|define)\s+(?:(?:source|sink|stream|window|trigger)\s+){1,2}\w+\s*(?:\(|with\s*\())`

var (
	// statementPattern finds a worker statement anywhere in a code block.
	statementPattern = regexp.MustCompile(`\b` + definitionSyntax + `|(?im:\binsert\s+(?:\w+\s+events\s+)?into\s+#?\w+\s*(?:;|--|/\*|$|\s(?:select|from|for)\b))`)
	// unfencedStatementPattern matches a line of text that starts with a worker statement, and not an English sentence.
	unfencedStatementPattern = regexp.MustCompile("^(?:<[^<>]*>|\\{`|\\s)*(?:" + definitionSyntax +
		`|INSERT INTO \w+(?:;|$| SELECT | FROM )|(?i:insert into \w+ select .*;|from \w.* insert into \w+;))`)

	workerLanguages   = []string{"sql", "siddhi", "siddhiql"}
	markdownLanguages = []string{"markdown", "md", "mdx"}
)

// worker is the app that the tables below it describe. It is parsed when a table first needs it.
type worker struct {
	text source.Excerpt
	// isTagged is set if the language of the code block, and not its content, identified it as a worker.
	isTagged bool
	outline  *plan.SymbolTable
	err      error
}

// detectWorker returns the worker in block, or nil if block has another kind of content.
func detectWorker(file *source.File, block *verbatimBlock) *worker {
	language := block.getLanguage()
	if block.isComment || slices.Contains(markdownLanguages, language) {
		return nil
	}
	w := &worker{text: joinSegments(file, block.lines), isTagged: slices.Contains(workerLanguages, language)}
	if len(block.lines) == 0 {
		w.text = file.GetExcerpt(block.start, block.start)
	}
	if !w.isTagged && !statementPattern.MatchString(w.text.Text) {
		return nil
	}
	return w
}

// newUnfencedWorker returns a worker that fails to load, so that no table below pos uses a worker above it.
func newUnfencedWorker(pos source.Pos) *worker {
	return &worker{err: source.Errorf(pos, "the worker above a behaviour table is not in a fenced code block").
		WithFix("put it in a block that starts with ```sql")}
}

func (w *worker) loadOutline() (*plan.SymbolTable, error) {
	if w.outline != nil || w.err != nil {
		return w.outline, w.err
	}
	syntax, err := query.Parse(w.text, nil)
	if err == nil {
		w.outline, err = plan.BuildSymbolTable(syntax, nil)
	} else if syntaxError, ok := errors.AsType[*source.Error](err); ok && !w.isTagged {
		syntaxError.Fix = "this is the nearest code block with worker statements above a behaviour table; " +
			"if the table describes another worker, put that in a ```sql block below this one"
	}
	w.err = err
	return w.outline, err
}

func (w *worker) hasStream(name string) bool {
	outline, err := w.loadOutline()
	return err == nil && outline.HasName(name)
}
