package operator

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
)

// selectVariant reports whether the variant of d is enabled at pos, and records the site if it is.
// Call it only while building, and only where the variant can change the result.
func (r *Runtime) selectVariant(d *deviation.Deviation, pos source.Pos) bool {
	options, site := r.config.Semantics, semantics.Site{Deviation: d, Pos: pos}
	if options.Mode != semantics.Siddhi || options.IsDisabled != nil && options.IsDisabled(site) {
		return false
	}
	r.Sites, r.siteQueryIDs = append(r.Sites, site), append(r.siteQueryIDs, r.activeQueryID)
	return true
}

// selectVariants is selectVariant for several deviations. It returns those that are enabled.
func (r *Runtime) selectVariants(pos source.Pos, candidates ...*deviation.Deviation) (enabled deviation.Set) {
	for _, d := range candidates {
		if r.selectVariant(d, pos) {
			enabled.Insert(d)
		}
	}
	return enabled
}

// rejectApp ends the run before its first event, for a worker that Siddhi does not load.
func (r *Runtime) rejectApp(d *deviation.Deviation, pos source.Pos, message string) {
	r.Stop(&expr.Fault{Pos: pos, At: r.GetInstant(), Message: message, Deviation: d, Effect: expr.RejectsApp})
}

// markHashOrder records that Siddhi's row order at the current instant depends on a hash table.
func (r *Runtime) markHashOrder() {
	if options := r.config.Semantics; options.Mode == semantics.Siddhi && options.OnHashOrder != nil {
		options.OnHashOrder(r.GetInstant())
	}
}
