package source

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// parseYAML gives the only document, or a list of several.
func parseYAML(text string) (any, error) {
	var documents []any
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var node yaml.Node
		var document any
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = keepJSONLike(&node)
		}
		if err == nil {
			err = node.Decode(&document)
		}
		if err != nil {
			return nil, err
		}
		if document != nil {
			documents = append(documents, document)
		}
	}
	if len(documents) == 1 {
		return documents[0], nil
	}
	return documents, nil
}

// keepJSONLike marks as text what JSON has no type for, and the digits that a number would lose.
func keepJSONLike(node *yaml.Node) error {
	const text = "!!str"
	if node.Kind == yaml.ScalarNode {
		switch node.ShortTag() {
		case "!!timestamp", "!!binary":
			node.Tag = text
		case "!!int", "!!float":
			whole, err := strconv.Atoi(node.Value)
			isWhole := err == nil && strconv.Itoa(whole) == node.Value
			if !isWhole && !isFraction(node.Value) {
				node.Tag = text
			}
		}
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.ShortTag() != "!!merge" {
			if child.Kind != yaml.ScalarNode {
				return fmt.Errorf("line %d: a key must be plain text", child.Line)
			}
			child.Tag = text
		}
		if err := keepJSONLike(child); err != nil {
			return err
		}
	}
	return nil
}

func isFraction(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && strings.Contains(text, ".")
}
