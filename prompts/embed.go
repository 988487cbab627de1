// Package prompts carries the shipped jobs' templates and skills in the program, for runner init.
package prompts

import "embed"

// Files are all that this folder holds.
//
//go:embed *
var Files embed.FS
