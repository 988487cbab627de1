package spec

import (
	"regexp"
	"sync"
)

// lazyPattern compiles on first use, so that a process which needs none starts sooner.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
