// Package model holds the kinds of model.
package model

import "runner/spec"

// Kinds lists every type of model.
var Kinds = spec.Kinds{
	"anthropic": func() spec.Kind { return &anthropic{} },
	"command":   func() spec.Kind { return &command{} },
	"openai":    func() spec.Kind { return &openAI{} },
}
