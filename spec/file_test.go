package spec_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runner/spec"
)

func TestReadText(t *testing.T) {
	full := strings.Repeat("#", spec.MaxFileSize)
	for name, c := range map[string]struct{ saved, want, failure string }{
		"CRLF":             {saved: "a: 中\r\nb: 1\r\n", want: "a: 中\nb: 1\n"},
		"UTF-8 mark":       {saved: "\xef\xbb\xbfa: 中", want: "a: 中"},
		"UTF-16LE":         {saved: "\xff\xfea\x00\x2d\x4e\r\x00\n\x00", want: "a中\n"},
		"UTF-16BE":         {saved: "\xfe\xff\x00a\x4e\x2d", want: "a中"},
		"GBK":              {saved: "a: \xd6\xd0\xce\xc4", failure: "the text is not UTF-8; save it as UTF-8"},
		"at the limit":     {saved: full, want: full},
		"beyond the limit": {saved: full + "#", failure: "the file is larger than the limit of 1 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "job.yaml")
			if err := os.WriteFile(path, []byte(c.saved), 0o600); err != nil {
				t.Fatal(err)
			}
			got, err := spec.ReadText(path)
			failure := ""
			if err != nil {
				failure = err.Error()
			}
			if got != c.want || failure != c.failure {
				t.Errorf("got %.40q, %q; want %.40q, %q", got, failure, c.want, c.failure)
			}
		})
	}
}
