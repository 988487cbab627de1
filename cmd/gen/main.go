// Gen writes the JSON Schemas and the reference page from the structs that the loader fills. Run it from the
// repository's root, as make generate does.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"

	"runner/spec"
)

func main() {
	files, err := generate(".")
	for path, text := range files {
		err = errors.Join(err, os.WriteFile(path, text, 0o644))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// generate gives each file's text by its path from the root.
func generate(root string) (map[string][]byte, error) {
	comments := &comments{root: root}
	files := map[string][]byte{}
	var page reference
	for _, file := range []struct {
		name  string
		holds reflect.Type
	}{
		{"job", reflect.TypeFor[spec.Job]()},
		{"config", reflect.TypeFor[spec.Config]()},
		{"test", reflect.TypeFor[[]spec.TestCase]()},
	} {
		b := &builder{comments: comments, page: &page, partial: file.name == "config"}
		text, err := json.MarshalIndent(b.document("runner "+file.name, file.holds), "", "  ")
		if err = errors.Join(append(b.problems, err)...); err != nil {
			return nil, err
		}
		files["schemas/"+file.name+".schema.json"] = append(text, '\n')
	}
	files["docs/reference.md"] = page.markdown()
	return files, nil
}
