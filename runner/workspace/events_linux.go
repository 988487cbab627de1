package workspace

import "golang.org/x/sys/unix"

// lacksEvents reports whether a folder's files can be changed by another machine, which raises no event here.
func lacksEvents(folder string) bool {
	var stat unix.Statfs_t
	if unix.Statfs(folder, &stat) != nil {
		return false
	}
	switch uint32(stat.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.V9FS_MAGIC,
		unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC,
		unix.FUSE_SUPER_MAGIC: // virtiofs too
		return true
	}
	return false
}
