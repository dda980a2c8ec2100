package plan

import (
	"fmt"
	"strings"

	"github.com/windowsim/windowsim/sim/query"
)

// Playback is the @app:playback annotation. Only the Siddhi semantics reads it.
type Playback struct {
	Syntax query.Annotation
	// HasHeartbeat is true if the clock gains IncrementMillis after each IdleMillis without an event.
	HasHeartbeat                bool
	IdleMillis, IncrementMillis int64
	// Rejection is the reason for which Siddhi does not load the annotation, or "".
	Rejection string
}

// resolvePlayback returns nil if there is no such annotation.
func resolvePlayback(annotations []query.Annotation) (playback *Playback) {
	for _, annotation := range annotations {
		switch {
		case !strings.EqualFold(annotation.Name, "playback"):
		case playback != nil:
			return &Playback{Syntax: annotation, Rejection: "@app:playback appears twice"}
		default:
			playback = &Playback{Syntax: annotation}
			playback.Rejection = playback.bindSettings()
		}
	}
	return playback
}

func (p *Playback) bindSettings() (rejection string) {
	hasIncrement := false
	for _, setting := range p.Syntax.Settings {
		var millis *int64
		switch {
		case setting.Annotation != nil:
			continue
		case strings.EqualFold(setting.Key, "idle.time"):
			millis, p.HasHeartbeat = &p.IdleMillis, true
		case strings.EqualFold(setting.Key, "increment"):
			millis, hasIncrement = &p.IncrementMillis, true
		default:
			return fmt.Sprintf("@app:playback: expected the key idle.time or increment, got %q", setting.Key)
		}
		var isDuration bool
		if *millis, isDuration = query.ParseDurationSetting(setting); !isDuration {
			return fmt.Sprintf("@app:playback %s: expected a duration with a unit, got %s", setting.Key, setting.Value.Value)
		}
	}
	if p.HasHeartbeat != hasIncrement {
		return "@app:playback requires both idle.time and increment, or neither"
	}
	return ""
}
