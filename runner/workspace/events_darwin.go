package workspace

import "golang.org/x/sys/unix"

// lacksEvents reports whether a folder's files can be changed by another machine, which raises no event here.
func lacksEvents(folder string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(folder, &stat) == nil && stat.Flags&unix.MNT_LOCAL == 0
}
