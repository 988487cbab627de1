package spec

// Check is what a model's answer must satisfy.
type Check struct {
	Schema   Schema `yaml:"schema"`
	MaxChars int    `yaml:"max_chars" validate:"min=1"`
	Where    Expr   `yaml:"where" stage:"sink"`
	// Files must have been written by the run. They are relative to the job's workdir.
	Files []Template `yaml:"files" stage:"prompt"`
	Links LinkRule   `yaml:"links" validate:"oneof=known any"`
}

// LinkRule says which links an answer may hold. By default they are those that the model was shown.
type LinkRule string

// AnyLinks lets every link pass.
const AnyLinks LinkRule = "any"
