// Package trigger holds the kinds of trigger, one to a file.
package trigger

import (
	"time"

	"runner/spec"
)

// Kinds lists every type of trigger.
var Kinds = spec.Kinds{
	"file":    func() spec.Kind { return &file{Settle: 10 * time.Second} },
	"job":     func() spec.Kind { return &job{} },
	"nats":    func() spec.Kind { return &jetStream{} },
	"webhook": func() spec.Kind { return &webhook{} },
}
