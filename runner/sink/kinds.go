// Package sink holds the kinds of sink, one to a file.
package sink

import "runner/spec"

// Kinds lists every type of sink.
var Kinds = spec.Kinds{
	"command":  func() spec.Kind { return &command{} },
	"dingtalk": func() spec.Kind { return &dingTalk{} },
	"feishu":   func() spec.Kind { return &feishu{} },
	"file":     func() spec.Kind { return &file{} },
	"stdout":   func() spec.Kind { return &stdout{} },
	"webhook":  func() spec.Kind { return &webhook{} },
	"wecom":    func() spec.Kind { return &weCom{} },
}
