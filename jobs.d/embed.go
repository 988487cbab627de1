// Package jobs carries the shipped jobs in the program, for runner init.
package jobs

import "embed"

// Files are the jobs, their tests and their config.
//
//go:embed *.yaml
var Files embed.FS
