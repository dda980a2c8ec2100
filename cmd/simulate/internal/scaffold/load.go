package scaffold

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// worker is the supported part of an app.
type worker struct {
	app   *plan.App
	notes []string
}

// LoadEmptyScenario returns a scenario without steps for the supported part of a worker.
// The notes name the streams that it omits, and the variables that have placeholder values.
func LoadEmptyScenario(app *source.File, vars map[string]string) (s *scenario.Scenario, notes []string, err error) {
	w, err := loadWorker(app.GetFullExcerpt(), vars)
	if err != nil {
		return nil, nil, err
	}
	empty := w.newEmptyScenario(app)
	empty.Pos, empty.Start, empty.Until = app.GetPosition(0), startInstant, window.Never
	return &empty, w.notes, nil
}

func (w *worker) newEmptyScenario(app *source.File) scenario.Scenario {
	name := filepath.Base(app.Name)
	return scenario.Scenario{
		Name: strings.TrimSuffix(name, filepath.Ext(name)), AppText: app.GetFullExcerpt(), App: w.app,
		Check: w.listCheckedStreams(), Notation: instant.TimeOfDay, Tolerance: scenario.DefaultTolerance,
	}
}

func (w *worker) listCheckedStreams() []*plan.Stream {
	streams := slices.SortedFunc(slices.Values(w.app.Requested), func(a, b *plan.Stream) int { return a.ID - b.ID })
	return slices.DeleteFunc(streams, func(stream *plan.Stream) bool { return !stream.IsOutput })
}

func loadWorker(text source.Excerpt, providedVars map[string]string) (*worker, error) {
	vars := map[string]string{}
	maps.Copy(vars, providedVars)
	syntax, err := parseWithPlaceholders(text, vars)
	if err != nil {
		return nil, err
	}
	w, err := resolveWorker(text, syntax, vars)
	if err == nil && defineMissingVariables(w.app, vars) {
		w, err = resolveWorker(text, syntax, vars)
	}
	placeholderNames := slices.DeleteFunc(slices.Sorted(maps.Keys(vars)), func(name string) bool {
		_, isProvided := providedVars[name]
		return isProvided
	})
	names := strings.Join(placeholderNames, ", ")
	switch {
	case len(placeholderNames) == 0:
		return w, err
	case err != nil:
		return nil, errors.Join(err, fmt.Errorf("this error occurred with placeholder values for %s; set the production values with --var NAME=VALUE", names))
	}
	w.notes = append(w.notes, fmt.Sprintf("In vars, the value of %s is a placeholder; set the production value with --var NAME=VALUE.", names))
	return w, nil
}

// parseWithPlaceholders sets each undefined ${name} to the first placeholder that parses: a number, a name or a duration.
func parseWithPlaceholders(text source.Excerpt, vars map[string]string) (*query.App, error) {
	syntax, err := query.Parse(text, vars)
	for {
		missing, isMissing := errors.AsType[*query.MissingVarError](err)
		if !isMissing {
			return syntax, err
		}
		tryPlaceholder := func(placeholder string) bool {
			vars[missing.Name] = placeholder
			syntax, err = query.Parse(text, vars)
			_, isNextMissing := errors.AsType[*query.MissingVarError](err)
			return err == nil || isNextMissing
		}
		if !slices.ContainsFunc([]string{"10", placeholderString, "10 sec"}, tryPlaceholder) {
			return nil, missing.Err.WithFix("set it with --var %s=VALUE", missing.Name)
		}
	}
}

const placeholderString = "example"

// defineMissingVariables sets a placeholder for each variable that a call reads without a default value.
func defineMissingVariables(app *plan.App, vars map[string]string) (hasChanged bool) {
	for root := range app.IterateExpressions() {
		root.VisitNodes(func(e *expr.Expr) {
			if len(e.Args) != 1 || e.GetArgumentRole(0) != expr.ArgumentVariableName || e.Args[0].Opcode != expr.OpLiteral {
				return
			}
			name := e.Args[0].Eval(nil).Str()
			if _, isDefined := vars[name]; !isDefined {
				vars[name], hasChanged = placeholderString, true
			}
		})
	}
	return hasChanged
}

// resolveWorker requests the streams that a scenario checks by default.
// If all of them are unsupported, it requests every stream that a query writes.
func resolveWorker(text source.Excerpt, syntax *query.App, vars map[string]string) (*worker, error) {
	symbols, err := plan.BuildSymbolTable(syntax, vars)
	if err != nil {
		return nil, err
	}
	w := &worker{}
	unsupported, err := w.resolveRunnable(symbols, symbols.ListDefaultChecks())
	for _, s := range unsupported {
		w.notes = append(w.notes, fmt.Sprintf("check omits %s, which cannot run: %s (line %d of the worker).", s.AffectedStream, s.Message, s.Pos.Line()))
	}
	if err == nil && (len(w.app.Queries) == 0 || len(w.listCheckedStreams()) == 0) {
		if _, err = w.resolveRunnable(symbols, symbols.ListNames()); err == nil {
			_, err = w.resolveRunnable(symbols, listWrittenStreams(w.app))
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(w.listCheckedStreams()) > 0:
		return w, nil
	case len(unsupported) > 0:
		return nil, source.Errorf(unsupported[0].Pos, "%s, so the worker has no output to check", unsupported[0].Message).WithFix("%s", unsupported[0].Fix)
	default:
		return nil, source.Errorf(text.Locate(0), "the worker has no query that writes a stream or table, so there is nothing to check")
	}
}

func (w *worker) resolveRunnable(symbols *plan.SymbolTable, requested []string) (unsupported []*plan.UnsupportedError, err error) {
	for {
		w.app, err = symbols.ResolveApp(plan.Options{Requested: requested})
		s, isUnsupported := errors.AsType[*plan.UnsupportedError](err)
		if !isUnsupported || !slices.Contains(requested, s.AffectedStream) {
			return unsupported, err
		}
		unsupported = append(unsupported, s)
		requested = slices.DeleteFunc(requested, func(name string) bool { return name == s.AffectedStream })
	}
}

func listWrittenStreams(app *plan.App) []string {
	var names []string
	for _, q := range app.Queries {
		if q.Target.Partition == nil {
			names = append(names, q.Target.Name)
		}
	}
	return names
}
