package runner

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"runner/runner/alert"
	"runner/runner/kind"
	"runner/runner/state"
)

// Account is all that is known of a run. Its JSON is a public interface.
type Account struct {
	Record
	state.Detail
	Receipts []Receipt `json:"receipts"`
}

// Receipt is how one part of a message stands with its sink.
type Receipt struct {
	Sink string `json:"sink"`
	// Part counts from 1 within the sink.
	Part     int              `json:"part"`
	ID       string           `json:"id"`
	Status   state.PartStatus `json:"status"`
	Attempts int              `json:"attempts"`
	SentAt   time.Time        `json:"sent_at,omitzero"`
	Error    string           `json:"error,omitempty"`
	kind.Receipt
}

// ErrNoRun marks an id that no run has.
var ErrNoRun = errors.New("there is no run")

func (e *Engine) run(id string) (*state.Run, error) {
	number, _ := strconv.ParseInt(id, 10, 64) // no run has the id 0
	run, err := e.Store.Run(number)
	if run != nil && alert.IsQueue(run.Job) {
		run = nil
	}
	if run == nil && err == nil {
		err = fmt.Errorf("%w %q; 'runner history' lists them", ErrNoRun, id)
	}
	return run, err
}

// Account gives a run with its steps, texts and receipts.
func (e *Engine) Account(id string) (account Account, err error) {
	run, err := e.run(id)
	if err != nil {
		return account, err
	}
	account = Account{Record: RecordOf(run), Receipts: []Receipt{}}
	if account.Detail, err = e.Store.Detail(run.ID); err != nil {
		return account, err
	}
	parts, err := e.Store.Parts(run.ID)
	numbers := map[string]int{}
	for _, part := range parts {
		numbers[part.Sink]++
		receipt := Receipt{Sink: part.Sink, Part: numbers[part.Sink], ID: part.Content.ID, Status: part.Status,
			Attempts: part.Attempts, Error: part.Error, Receipt: part.Receipt}
		if !part.SentAt.IsZero() {
			receipt.SentAt = run.Local(part.SentAt).Truncate(time.Millisecond)
		}
		account.Receipts = append(account.Receipts, receipt)
	}
	return account, err
}
