package scenario

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// Options configures how a scenario is read. `run` uses the zero Options.
type Options struct {
	// ReadFile reads an app_file. It defaults to [source.ReadFile].
	ReadFile func(path string, limit int) (*source.File, error)
	// NoAssertions allows a scenario that asserts or sends nothing, for commands that produce no verdict.
	NoAssertions bool
	// MaxEvents limits the events of the timeline, including repeats, as in sim.Options.
	MaxEvents int64
}

// Load reads the scenario file at path as `run` does.
func Load(path string) (*Scenario, error) { return Options{}.Load(path) }

// Load reads the scenario file at path.
func (o Options) Load(path string) (*Scenario, error) {
	file, err := source.ReadFile(path, source.MaxFileSize)
	if err != nil {
		return nil, err
	}
	return Read(file, o)
}

// Read loads a scenario from file. Its relative paths are resolved against the directory of file.Name.
func Read(file *source.File, options Options) (*Scenario, error) {
	root, err := tomltree.Parse(file)
	if err != nil {
		return nil, err
	}
	if options.ReadFile == nil {
		options.ReadFile = source.ReadFile
	}
	l := loader{root: root, options: options, rowReaders: map[*plan.Stream]*rowReader{}, Scenario: &Scenario{
		Pos: file.GetPosition(0), Name: filepath.Base(file.Name), Until: window.Never, Tolerance: DefaultTolerance,
	}}
	for _, stage := range []func() error{
		l.readSettings, l.readApp, l.readDefaults, l.readBounds, l.readTimeline,
		l.readInputs, l.readDomain, l.requireStimulus, l.noteUnwrittenExpectations,
	} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return l.Scenario, nil
}

// loader populates a Scenario from a TOML document.
type loader struct {
	*Scenario
	root    tomltree.Node
	options Options

	symbols      *plan.SymbolTable
	rowReaders   map[*plan.Stream]*rowReader
	logsHaveRows bool
}

var fileKeys = []string{
	"name", "description", "app", "app_file", "vars", "start", "until", "check", "given", "defaults",
	"order", "tolerance", "timeline", "input", "invariant", "domain", "semantics", "accept",
}

func (l *loader) readSettings() error {
	err := getFirstError(
		validateKeys(l.root, fileKeys, "a scenario"),
		readOptional(l.root.FindChild("name"), readString, &l.Name),
		readOptional(l.root.FindChild("description"), readString, &l.Description),
		readOptional(l.root.FindChild("order"), readAnyOrder, &l.AnyOrder),
		readOptional(l.root.FindChild("tolerance"), readTolerance, &l.Tolerance),
		readOptional(l.root.FindChild("semantics"), readSemantics, &l.Semantics),
	)
	if err != nil {
		return err
	}
	accepted, err := readNames(l.root.FindChild("accept"))
	for _, name := range accepted {
		l.Accept = append(l.Accept, Accepted{Pos: name.Pos, Name: name.Text})
	}
	return err
}

func readAnyOrder(n tomltree.Node) (bool, error) {
	order, err := readString(n)
	if err == nil && order != "any" && order != "exact" {
		err = source.Errorf(n.GetPosition(), `order: expected "exact" or "any", got %s`, describeValue(n))
	}
	return order == "any", err
}

func readTolerance(n tomltree.Node) (float64, error) {
	if n.GetKind() == tomltree.Integer || n.GetKind() == tomltree.Float {
		if v, err := readObject(n); err == nil && v.AsFloat64() >= 0 && v.AsFloat64() < 1 {
			return v.AsFloat64(), nil
		}
	}
	return 0, newTypeError(n, "a number of at least 0 and below 1")
}

func (l *loader) readApp() (err error) {
	if l.AppText, err = l.readAppText(); err != nil {
		return err
	}
	vars := map[string]string{}
	if err := readVars(l.root.FindChild("vars"), "", vars); err != nil {
		return err
	}
	syntax, err := query.Parse(l.AppText, vars)
	if err != nil {
		return err
	}
	if l.symbols, err = plan.BuildSymbolTable(syntax, vars); err != nil {
		return err
	}
	return l.resolveApp()
}

func (l *loader) readAppText() (source.Excerpt, error) {
	inline, appFile := l.root.FindChild("app"), l.root.FindChild("app_file")
	switch {
	case inline.IsPresent() && appFile.IsPresent():
		return source.Excerpt{}, source.Errorf(appFile.GetKeyPosition(), "expected app or app_file, got both")
	case inline.IsPresent():
		return readExcerpt(inline)
	case !appFile.IsPresent():
		return source.Excerpt{}, source.Errorf(l.Pos, "the scenario has no app").
			WithFix(`set app = '''…''' to the worker's source, or app_file = "…" to its path`)
	}
	path, err := l.readPath(appFile)
	if err != nil {
		return source.Excerpt{}, err
	}
	file, err := l.options.ReadFile(path, query.MaxTextSize)
	if err != nil {
		return source.Excerpt{}, wrapReadError(appFile, path, err)
	}
	return file.GetFullExcerpt(), nil
}

// readPath reads a path and resolves it against the scenario's directory.
func (l *loader) readPath(n tomltree.Node) (string, error) {
	path, err := readString(n)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	return filepath.Join(filepath.Dir(l.Pos.File.Name), filepath.FromSlash(path)), nil
}

// wrapReadError reports a failure to open path at the position of n.
func wrapReadError(n tomltree.Node, path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return source.Errorf(n.GetPosition(), "cannot read %s: %v", path, pathError.Err).WithFix("the path is relative to the scenario's directory")
	}
	return err
}

// readVars joins nested keys with dots, so that db.host = "x" defines ${db.host}.
func readVars(table tomltree.Node, prefix string, vars map[string]string) error {
	if err := requireTable(table); err != nil {
		return err
	}
	for n := range table.IterateChildren() {
		name := prefix + n.GetKey()
		_, isDefined := vars[name]
		switch {
		case n.GetKind() == tomltree.Table && n.CountChildren() > 0:
			if err := readVars(n, name+".", vars); err != nil {
				return err
			}
		case n.GetKind() == tomltree.Table || n.GetKind() == tomltree.Array:
			return newTypeError(n, "a string, a number or a bool")
		case isDefined:
			return source.Errorf(n.GetKeyPosition(), "the variable %s is defined twice", name)
		case n.GetKind() == tomltree.String:
			vars[name] = n.GetText()
		default:
			vars[name] = strings.ReplaceAll(n.GetText(), "_", "")
		}
	}
	return nil
}

func (l *loader) newUnknownStreamError(name query.Name) error {
	err := source.Errorf(name.Pos, "the app has no stream or table %.100s", name.Text)
	if strings.HasPrefix(name.Text, "#") {
		return err.WithFix("an inner stream exists only inside its partition; use one that the partition reads or writes")
	}
	return err.WithSuggestion(name.Text, l.symbols.ListNames())
}

// findStreams returns the named streams without duplicates, in declaration order.
func (l *loader) findStreams(names []string) []*plan.Stream {
	streams := make([]*plan.Stream, len(names))
	for i, name := range names {
		streams[i] = l.App.FindStream(name)
	}
	slices.SortFunc(streams, func(a, b *plan.Stream) int { return a.ID - b.ID })
	return slices.Compact(streams)
}
