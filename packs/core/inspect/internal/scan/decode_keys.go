package scan

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

// Both parsers compare each key with every one before it, so keys are counted first.
const (
	maxYAMLKeys = 1000 // of one mapping
	maxTOMLKeys = 5000 // of a file
)

// ErrTooManyKeys is the error of a file past those limits.
var ErrTooManyKeys = errors.New("has too many keys")

// TOML decodes a file.
func (f *File) TOML(into any) error {
	if strings.Count(f.Text, "=")+strings.Count(f.Text, "[") > maxTOMLKeys {
		return fmt.Errorf("it %w: %d at most are read", ErrTooManyKeys, maxTOMLKeys)
	}
	return toml.Unmarshal([]byte(f.Text), into)
}

// YAML decodes a file's first document. JSON is YAML too.
func (f *File) YAML(into any) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(f.Text), &document); err != nil {
		return err
	}
	if err := checkKeys(&document); err != nil {
		return err
	}
	return document.Decode(into)
}

// checkKeys stops at the first key that is repeated, where the parser would report every pair.
func checkKeys(n *yaml.Node) error {
	if n.Kind == yaml.MappingNode {
		if len(n.Content) > 2*maxYAMLKeys {
			return ErrTooManyKeys
		}
		seen := map[string]bool{}
		for i := 0; i < len(n.Content); i += 2 {
			key := n.Content[i]
			if seen[key.Value] {
				return fmt.Errorf("the key at line %d is repeated", key.Line)
			}
			seen[key.Value] = true
		}
	}
	for _, child := range n.Content {
		if err := checkKeys(child); err != nil {
			return err
		}
	}
	return nil
}
