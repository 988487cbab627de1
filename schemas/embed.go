// Package schemas carries the JSON Schemas in the program, for runner init.
package schemas

import "embed"

// Files are all that this folder holds.
//
//go:embed *
var Files embed.FS
