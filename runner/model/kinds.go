// Package model holds the kinds of model.
package model

import "runner/spec"

// Kinds lists every type of model.
var Kinds = spec.Kinds{
	"openai": func() spec.Kind { return &openAI{} },
}
