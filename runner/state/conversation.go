package state

// Asking is what a record keeps of the run's dealings with models.
type Asking struct {
	// Model is the one that answered, and PassedOver are those before it, or all if none did.
	Model      string       `json:"model,omitempty"`
	PassedOver []PassedOver `json:"passed_over,omitempty"`
	Cost       Money        `json:"cost,omitempty"`
	// Budgeted is the tokens that count against the run's budget: those since it was last started by hand.
	Budgeted int `json:"budgeted,omitempty"`
	// Acted names the first tool or command that may have changed something, so that the run is not replayed.
	Acted string `json:"acted,omitempty"`
}

// PassedOver is why a model gave no answer.
type PassedOver struct {
	Model string `json:"model"`
	Error string `json:"error"`
}

// Turn is one entry in a run's conversation with a model.
type Turn struct {
	Model string   `json:"model"`
	Kind  TurnKind `json:"kind"`
	// Tool and Arguments are set on a call, and Tool and Failed on its result.
	Tool      string `json:"tool,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Text      string `json:"text,omitempty"`
	Failed    bool   `json:"failed,omitempty"`
}

// TurnKind says what a Turn holds.
type TurnKind string

// The kinds of turn.
const (
	TurnReply  TurnKind = "reply"
	TurnCall   TurnKind = "call"
	TurnResult TurnKind = "result"
	TurnRepair TurnKind = "repair"
	TurnNotes  TurnKind = "notes"
)
