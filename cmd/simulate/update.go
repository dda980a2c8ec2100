package main

import (
	"github.com/windowsim/windowsim/cmd/simulate/internal/update"
	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/source"
)

// updateFile replaces checkFile for run --update.
func (r scenarioRun) updateFile(file scenarioInputs) []preparedVerdict {
	var summary update.Summary
	err := file.Err
	switch {
	case err != nil:
	case file.IsPage():
		err = source.Errorf(source.NewFile(file.Path, "").GetPosition(0), "--update does not rewrite Markdown pages").
			WithFix("simulate show prints what each table's app emits")
	case file.isLoaded && !r.matchesFilter(file.File, file.name):
		return nil
	case file.pipedText != nil:
		err = source.Errorf(file.pipedText.GetPosition(0), "not updated: it is not a regular file")
	default:
		summary, err = update.RewriteExpectations(r.c.ctx, file.Path, r.options)
	}
	if err != nil {
		return []preparedVerdict{r.prepareVerdict(conformance.NewLoadErrorVerdict(file.Path, err))}
	}
	e := r.prepareVerdict(summary.Verdict)
	if summary.Rewritten || summary.Verdict.Outcome != conformance.Passed || r.isOneFile {
		if summaryLine := []byte(summary.String() + "\n"); r.Format == textFormat {
			e.stdout = append(summaryLine, e.stdout...)
		} else {
			e.stderr = summaryLine // standard output is reserved for the report
		}
	}
	return []preparedVerdict{e}
}

// guardUpdates returns an error if --update may rewrite a file that a scenario reads as its worker or log.
func (r *runCommand) guardUpdates(files []scenarioInputs) error {
	var guard outputGuard
	for _, file := range r.Shard.selectFiles(files) {
		if file.isLoaded && r.matchesFilter(file.File, file.name) {
			// Two links to one scenario are no conflict, so this omits the check in addOutput.
			guard.outputs = append(guard.outputs, outputFile{"--update", file.Path, identifyFile(file.Path)})
		}
	}
	for _, file := range files {
		for _, reference := range file.references {
			if err := guard.checkInput(reference.description, reference.path); err != nil && !reference.isGuess {
				return err
			}
		}
	}
	return nil
}
