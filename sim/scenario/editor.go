package scenario

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
)

// ApplyEdits returns the text of the file from which [Read] loaded s, with edits applied.
// It preserves all comments, the instants of the remaining steps, and the formatting of unchanged values.
func ApplyEdits(s *Scenario, edits Edits) (string, error) {
	root, err := tomltree.Parse(s.Pos.File)
	if err != nil {
		return "", err
	}
	e := editor{Editor: tomltree.NewEditor(root), scenario: s, root: root, timeline: root.FindChild("timeline")}
	e.stepNodes = slices.Collect(e.timeline.IterateChildren())
	if s.HasExplicitStart {
		e.previousInstant, e.hasPreviousInstant = s.Start, true
	}
	for newSteps := edits.NewSteps; len(newSteps) > 0 || e.nextIndex < len(s.Steps); {
		if len(newSteps) > 0 && (e.nextIndex == len(s.Steps) || newSteps[0].At < s.Steps[e.nextIndex].At) {
			e.insertStep(&newSteps[0])
			newSteps = newSteps[1:]
		} else {
			e.editNextStep(edits.Entries[&s.Steps[e.nextIndex]])
		}
	}
	return e.ApplyEdits(), nil
}

// editor applies Edits to a TOML document, one step at a time.
type editor struct {
	*tomltree.Editor
	scenario       *Scenario
	root, timeline tomltree.Node
	// stepNodes has one element for each existing step. Those before nextIndex are already edited.
	stepNodes []tomltree.Node
	nextIndex int
	// previousInstant is the base of the next relative instant: the previous step's instant, or the key start.
	previousInstant    int64
	hasPreviousInstant bool
}

// editNextStep applies entries to the step at nextIndex. It removes the step if that leaves it empty.
func (e *editor) editNextStep(entries []*EntryEdit) {
	step, node := &e.scenario.Steps[e.nextIndex], e.stepNodes[e.nextIndex]
	moved, retainedCount := e.editEntries(step, node, entries)
	if len(entries) > 0 && retainedCount+len(step.Sends) == 0 {
		e.RemoveNode(node)
	} else {
		e.preserveInstant(step.At, node.FindChild("at"))
	}
	e.nextIndex++
	if len(moved.Expects)+len(moved.Tables) > 0 {
		e.insertStep(&moved)
	}
}

// editEntries returns a step with the entries that cannot be edited in place, and the number of entries that remain in node.
func (e *editor) editEntries(step *Step, node tomltree.Node, entries []*EntryEdit) (moved Step, retainedCount int) {
	moved = Step{At: step.At, Count: step.Count, Every: step.Every}
	hasRetainedEntry := map[tomltree.Node]bool{}
	for _, entry := range entries {
		group, movedEntries := node.FindChild("expect"), &moved.Expects
		if entry.IsTable {
			group, movedEntries = node.FindChild("table"), &moved.Tables
		}
		n := group.FindChild(entry.Original.Stream.Name)
		// A comment in a removed value would remain between the keys of an inline table, which TOML 1.0 does not allow.
		isRemoved := entry.Removed || !entry.IsTable && entry.IsChanged() && entry.IsEmpty() && !entry.KeepIfEmpty && !n.HasComments()
		isRetained := !isRemoved && e.editRows(entry, n)
		if hasRetainedEntry[group] = hasRetainedEntry[group] || isRetained; isRetained {
			retainedCount++
			continue
		}
		e.RemoveNode(n)
		if !isRemoved {
			*movedEntries = append(*movedEntries, entry.GetResult())
		}
	}
	for group, isRetained := range hasRetainedEntry {
		if !isRetained {
			e.RemoveNode(group)
		}
	}
	return moved, retainedCount
}

// insertStep inserts step before nextIndex. If the preceding step has the same instant and no other key, it is extended instead.
func (e *editor) insertStep(step *Step) {
	var sibling tomltree.Node
	if len(e.stepNodes) > 0 {
		sibling = e.stepNodes[max(e.nextIndex-1, 0)]
	}
	if e.nextIndex > 0 && e.scenario.Steps[e.nextIndex-1].At == step.At && sibling.CountChildren() == 1 {
		e.extendStep(sibling, step)
		return
	}
	indent := "  "
	if sibling.IsPresent() {
		indent = sibling.GetIndent()
	}
	atEntry := "at = " + e.formatStepInstant(step.At)
	e.previousInstant, e.hasPreviousInstant = step.At, true
	var text string
	if e.timeline.IsPresent() && e.timeline.GetForm() == tomltree.Inline {
		text = formatInlineTable(append([]string{atEntry}, step.formatEntries(indent)...))
	} else {
		text = formatStepSection(sibling, atEntry, step)
	}
	switch {
	case !e.timeline.IsPresent():
		e.InsertAfter(e.root, text)
	case e.nextIndex == 0:
		e.InsertFirst(e.timeline, text)
	default:
		e.InsertAfter(sibling, text)
	}
}

// extendStep inserts the entries of step after the key at of node.
func (e *editor) extendStep(node tomltree.Node, step *Step) {
	at := node.FindChild("at")
	lineIndent, keyIndent := node.GetIndent(), ""
	if e.timeline.GetForm() == tomltree.Header {
		lineIndent, keyIndent = at.GetIndent(), at.GetIndent()
	}
	for _, entry := range step.formatEntries(lineIndent) {
		e.InsertAfter(at, keyIndent+entry)
	}
}

// formatStepSection formats step as a [[timeline]] table, with the indentation of sibling.
func formatStepSection(sibling tomltree.Node, atEntry string, step *Step) string {
	var headerIndent, keyIndent string
	if sibling.IsPresent() {
		headerIndent, keyIndent = sibling.GetIndent(), sibling.FindChild("at").GetIndent()
	}
	return "\n" + headerIndent + strings.Join(append([]string{"[[timeline]]", atEntry}, step.formatEntries(keyIndent)...), "\n"+keyIndent)
}
