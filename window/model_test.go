package window

import (
	"fmt"
	"math"
	"slices"
	"testing"

	_ "github.com/windowsim/windowsim/window/rapidseed"
	"github.com/windowsim/windowsim/window/value"
	"pgregory.net/rapid"
)

// The attributes of every row in these tests.
const (
	keyIndex    = iota // a string, maybe null
	amountIndex        // a small long, maybe null
	timeIndex          // a long, maybe null
	startIndex         // a long, maybe null
)

type chunk = []Event

// model is a slow, obvious window with no deadline. Its tick, if it has one, is called
// once in every millisecond, and after each add with again set. Empty chunks are ignored.
type model struct {
	add  func(now int64, arriving chunk) []chunk
	tick func(now int64, again bool) chunk
	// tickChunks replaces tick in a window whose timer can emit several chunks at one instant, or none.
	tickChunks func(now int64) []chunk
	// unretainedIDs receives the events that are current and never expire.
	unretainedIDs map[int32]bool
}

// windowUnderTest is a generated window with its reference model.
type windowUnderTest struct {
	args Args
	// test is the condition of an expression window.
	test  predicate
	model model
}

var windowGenerators = map[string]func(*rapid.T) windowUnderTest{
	"TUMBLING_TIME":          generateTumblingTime,
	"TUMBLING_LENGTH":        generateTumblingLength,
	"TUMBLING":               generateTumbling,
	"TUMBLING_EXTERNAL_TIME": generateTumblingExternalTime,
	"TUMBLING_EXPRESSION":    generateTumblingExpression,
	"CRON":                   generateCron,
	"SLIDING_TIME":           generateSlidingTime,
	"SLIDING_LENGTH":         generateSlidingLength,
	"SLIDING_TIME_LENGTH":    generateSlidingTimeLength,
	"SLIDING_EXTERNAL_TIME":  generateSlidingExternalTime,
	"SLIDING_EXPRESSION":     generateSlidingExpression,
	"SESSION":                generateSession,
	"SORT":                   generateSort,
	"DELAY":                  generateDelay,
	"frequent":               generateFrequent,
	"lossyFrequent":          generateLossyFrequent,

	"unique:EVER":                   generateUniqueEver,
	"unique:FIRST":                  generateUniqueFirst,
	"unique:SLIDING_TIME":           generateUniqueSlidingTime,
	"unique:SLIDING_LENGTH":         generateUniqueSlidingLength,
	"unique:TUMBLING_LENGTH":        newUniqueTumblingGenerator(false, true, false),
	"unique:TUMBLING_FIRST":         newUniqueTumblingGenerator(false, true, true),
	"unique:TUMBLING_TIME":          newUniqueTumblingGenerator(true, false, false),
	"unique:TUMBLING_FIRST_TIME":    newUniqueTumblingGenerator(true, false, true),
	"unique:TUMBLING_TIME_LENGTH":   newUniqueTumblingGenerator(true, true, false),
	"unique:TUMBLING_EXTERNAL_TIME": generateUniqueExternalTime,
}

func TestWindowsEqualTheirModels(t *testing.T) {
	for _, typ := range ListTypes() {
		if windowGenerators[typ.Name] == nil {
			t.Fatalf("%s: expected a reference model in windowGenerators, got none", typ.Name)
		}
		t.Run(typ.Name, rapid.MakeCheck(func(t *rapid.T) {
			s, inputs := windowGenerators[typ.Name](t), generateTimeline(t)
			w := typ.New(&s.args, Setup{Condition: &listCondition{t: t, test: s.test}, EvaluateKey: evaluateTestKey})
			got, expected := runWindow(t, w, inputs, s.model.tickChunks != nil), runModel(s.model, inputs)
			if got, expected := formatChunks(got), formatChunks(expected); !slices.Equal(got, expected) {
				t.Fatalf("with %+v\n got %q\nwant %q", s.args, got, expected)
			}
			if properties := typ.GetProperties(&s.args); properties.EmitsExpired && !properties.CountsKeys {
				checkRetainedEvents(t, w, got, s.model.unretainedIDs)
			}
			if !typ.GetProperties(&s.args).UsesClock {
				if slices.ContainsFunc(got, func(g emittedChunk) bool { return g.byTimer }) {
					t.Fatalf("a timer fired, though UsesClock denies it")
				}
			}
		}))
	}
}

func TestFoldModeEmitsSameBatches(t *testing.T) {
	for _, typ := range ListTypes() {
		if !typ.GetProperties(&Args{N: 1}).SupportsFold {
			continue
		}
		t.Run(typ.Name, rapid.MakeCheck(func(t *rapid.T) {
			s := rapid.Custom(windowGenerators[typ.Name]).Filter(func(s windowUnderTest) bool { return typ.GetProperties(&s.args).SupportsFold }).Draw(t, "window")
			inputs := generateTimeline(t)
			w := typ.New(&s.args, Setup{Fold: true})
			got, expected := regroupFoldedBatches(runWindow(t, w, inputs, false)), filterCurrentEvents(runModel(s.model, inputs))
			if got, expected := formatChunks(got), formatChunks(expected); !slices.Equal(got, expected) {
				t.Fatalf("with %+v\n got %q\nwant %q", s.args, got, expected)
			}
			if held := slices.Collect(w.IterateRetainedEvents()); len(held) > 0 {
				t.Fatalf("a folding window keeps %v", held)
			}
		}))
	}
}

// regroupFoldedBatches groups the output of a window in fold mode into one chunk per reset.
func regroupFoldedBatches(folded []emittedChunk) (batches []emittedChunk) {
	var open chunk
	for _, g := range folded {
		for _, e := range g.events {
			if e.Kind == Reset {
				batches, open = append(batches, emittedChunk{at: g.at, events: open}), nil
			} else {
				open = append(open, e)
			}
		}
	}
	return batches
}

func filterCurrentEvents(all []emittedChunk) (batches []emittedChunk) {
	for _, g := range all {
		if g.events = slices.DeleteFunc(g.events, func(e Event) bool { return e.Kind != Current }); len(g.events) > 0 {
			batches = append(batches, g)
		}
	}
	return batches
}

// checkRetainedEvents checks what joins rely on: an event expires with the row slice that was current,
// and IterateRetainedEvents yields exactly the events that have yet to expire.
func checkRetainedEvents(t *rapid.T, w Window, all []emittedChunk, unretainedIDs map[int32]bool) {
	content := map[*value.Value]bool{}
	for _, g := range all {
		for _, e := range g.events {
			switch {
			case e.Kind == Current && !unretainedIDs[e.ID]:
				content[&e.Row[0]] = true
			case e.Kind == Expired && !content[&e.Row[0]]:
				t.Fatalf("event %d expired at %d, but its row was not current", e.ID, g.at)
			case e.Kind == Expired:
				delete(content, &e.Row[0])
			}
		}
	}
	for e := range w.IterateRetainedEvents() {
		if content[&e.Row[0]] != (e.Kind == Expired) {
			t.Fatalf("event %d is held with kind %d", e.ID, e.Kind)
		}
		delete(content, &e.Row[0])
	}
	if len(content) > 0 {
		t.Fatalf("%d events are neither expired nor held", len(content))
	}
}

// timeline holds the chunks that arrive in each millisecond from firstInstant on.
type timeline [][]chunk

const firstInstant = -20

func generateTimeline(t *rapid.T) timeline {
	inputs := make(timeline, 1)
	var id int32
	for range rapid.IntRange(0, 25).Draw(t, "chunks") {
		inputs = append(inputs, make(timeline, rapid.SampledFrom([]int{0, 1, 1, 2, 3, 5, 8, 30}).Draw(t, "pause"))...)
		last := len(inputs) - 1
		arriving := make(chunk, rapid.SampledFrom([]int{1, 1, 1, 1, 2, 3, 5, 20}).Draw(t, "size"))
		for i := range arriving {
			id++
			arriving[i] = generateEvent(t, id, int64(last)+firstInstant)
		}
		inputs[last] = append(inputs[last], arriving)
	}
	return append(inputs, make(timeline, rapid.IntRange(0, 40).Draw(t, "tail"))...)
}

var (
	keys    = rapid.SampledFrom([]value.Value{value.OfString("a"), value.OfString("b"), value.OfString(""), {}})
	amounts = rapid.SampledFrom([]value.Value{value.OfLong(1), value.OfLong(2), value.OfLong(3), value.OfLong(9), {}})
	// ages make timestamps old, as after a batch, and even early, as after an external time.
	ages     = rapid.SampledFrom([]int64{0, 0, 0, 0, 0, 1, 4, 15, -3})
	extremes = []int64{math.MinInt64, math.MinInt64 + 3, math.MaxInt64 - 3, math.MaxInt64}
	spans    = rapid.SampledFrom([]int64{1, 2, 3, 4, 5, 7, 10, 12, math.MaxInt64})
	starts   = rapid.SampledFrom(append([]int64{0, 1, 3, -4, 25, 1000}, extremes...))
	lengths  = rapid.SampledFrom([]int{0, 1, 2, 3, 5, 18, math.MaxInt32})
)

func generateEvent(t *rapid.T, id int32, now int64) Event {
	row := value.Row{keys.Draw(t, "key"), amounts.Draw(t, "amount"), {}, {}}
	switch shape := rapid.IntRange(0, 60).Draw(t, "shape"); {
	case shape == 37:
		row[timeIndex] = value.OfLong(rapid.SampledFrom(extremes).Draw(t, "time"))
	case shape%10 != 9:
		row[timeIndex] = value.OfLong(now - ages.Draw(t, "lateness"))
	}
	if rapid.Bool().Draw(t, "has start") {
		row[startIndex] = value.OfLong(starts.Draw(t, "start"))
	}
	return Event{Row: row, Time: now - ages.Draw(t, "age"), ID: id, Kind: Current}
}

// emittedChunk is one output chunk of a window.
type emittedChunk struct {
	at      int64
	events  chunk
	byTimer bool
}

func runWindow(t *rapid.T, w Window, inputs timeline, allowsEmptyTicks bool) (all []emittedChunk) {
	var out Output
	collect := func(now int64, byTimer bool) {
		for events := range out.IterateChunks() {
			all = append(all, emittedChunk{now, slices.Clone(events), byTimer})
		}
		out.Clear()
	}
	fireDue := func(now int64) {
		for w.Deadline() <= now {
			if w.Tick(now, &out); len(out.Events) == 0 && !allowsEmptyTicks {
				t.Fatalf("the timer at %d emitted nothing", now)
			}
			collect(now, true)
		}
	}
	for i, chunks := range inputs {
		now := int64(i) + firstInstant
		fireDue(now)
		for _, arriving := range chunks {
			before := formatEvents(arriving)
			w.Add(now, arriving, &out)
			if after := formatEvents(arriving); after != before {
				t.Fatalf("the caller's chunk changed from %s to %s", before, after)
			}
			collect(now, false)
			fireDue(now)
		}
	}
	return all
}

func runModel(m model, inputs timeline) (all []emittedChunk) {
	collect := func(now int64, chunks ...chunk) {
		for _, events := range chunks {
			if len(events) > 0 {
				all = append(all, emittedChunk{at: now, events: slices.Clone(events)})
			}
		}
	}
	fireTimers := func(now int64, again bool) {
		if m.tickChunks != nil {
			collect(now, m.tickChunks(now)...)
		} else if m.tick != nil {
			collect(now, m.tick(now, again))
		}
	}
	for i, chunks := range inputs {
		now := int64(i) + firstInstant
		fireTimers(now, false)
		for _, arriving := range chunks {
			collect(now, m.add(now, arriving)...)
			fireTimers(now, true)
		}
	}
	return all
}

func formatChunks(all []emittedChunk) (lines []string) {
	for _, g := range all {
		lines = append(lines, fmt.Sprintf("%d:%s", g.at, formatEvents(g.events)))
	}
	return lines
}

// formatEvents writes each event's kind, ID, timestamp and time attribute.
func formatEvents(events chunk) string {
	var text []byte
	for _, e := range events {
		switch e.Kind {
		case Current:
			text = fmt.Appendf(text, " +%d@%d(%s)", e.ID, e.Time, e.Row[timeIndex])
		case Expired:
			text = fmt.Appendf(text, " -%d@%d(%s)", e.ID, e.Time, e.Row[timeIndex])
		default:
			text = append(text, " reset"...)
		}
	}
	return string(text)
}

var reset = chunk{{Kind: Reset}}

func restampEvents(kind Kind, timestamp int64, events ...Event) (result chunk) {
	for _, e := range events {
		result = append(result, Event{Row: e.Row, Time: timestamp, ID: e.ID, Kind: kind})
	}
	return result
}

func convertToExpired(timestamp int64, events ...Event) chunk {
	return restampEvents(Expired, timestamp, events...)
}

// emitChunkPerEvent builds a model's add function that emits one chunk per event.
func emitChunkPerEvent(processEvent func(now int64, e Event) chunk) func(int64, chunk) []chunk {
	return func(now int64, arriving chunk) (chunks []chunk) {
		for _, e := range arriving {
			chunks = append(chunks, processEvent(now, e))
		}
		return chunks
	}
}

// emitSingleChunk is like emitChunkPerEvent, but concatenates the chunks.
func emitSingleChunk(processEvent func(now int64, e Event) chunk) func(int64, chunk) []chunk {
	return func(now int64, arriving chunk) []chunk {
		return []chunk{slices.Concat(emitChunkPerEvent(processEvent)(now, arriving)...)}
	}
}
