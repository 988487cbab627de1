// Package tool holds the types of tool that an agent job can be given, a file each.
package tool

import "runner/spec"

// Kinds lists every type of tool.
var Kinds = spec.Kinds{
	"fetch":  func() spec.Kind { return &fetch{} },
	"files":  func() spec.Kind { return &files{} },
	"mcp":    func() spec.Kind { return &mcpServer{} },
	"search": func() spec.Kind { return &search{} },
}
