package state

import (
	"slices"
	"time"

	"runner/spec"
)

// Booking asks for a turn at a destination that all jobs and processes share.
type Booking struct {
	Destination string
	Rates       []spec.Rate
	Now         time.Time
	// Within is how soon the turn must come to be booked.
	Within     time.Duration
	DespiteBan bool
}

// BookTurn gives the first time at which the destination's rates allow another request, and books it if it is soon.
func (t *Tx) BookTurn(b Booking) (time.Time, error) {
	var reach time.Duration
	for _, rate := range b.Rates {
		reach = max(reach, 2*rate.Per)
	}
	// Nothing is booked further ahead than Within, so what lies beyond was booked on a wrong clock.
	if err := t.exec(`DELETE FROM turns WHERE destination = ? AND (at < ? OR at > ?)`,
		b.Destination, millis(b.Now.Add(-reach)), millis(b.Now.Add(2*b.Within))); err != nil {
		return time.Time{}, err
	}
	booked, err := all(t.Reader, func(at *time.Time) args { return args{instant{at}} },
		`SELECT at FROM turns WHERE destination = ? ORDER BY at DESC`, b.Destination)
	if err != nil {
		return time.Time{}, err
	}
	limits := []time.Time{b.Now}
	if !b.DespiteBan {
		until, err := t.BannedUntil(b.Destination, b.Now)
		if err != nil {
			return time.Time{}, err
		}
		limits = append(limits, until)
	}
	for _, rate := range b.Rates {
		if len(booked) >= rate.Count {
			// The service counts arrivals, which lag their turns by varying amounts.
			limits = append(limits, booked[rate.Count-1].Add(rate.Per+min(rate.Per/10, 2*time.Second)))
		}
	}
	turn := slices.MaxFunc(limits, time.Time.Compare)
	if turn.Sub(b.Now) > b.Within {
		return turn, nil
	}
	return turn, t.exec(`INSERT INTO turns VALUES (?, ?)`, b.Destination, millis(turn))
}

// BannedUntil is when a destination's last ban ends, or zero. One that began on a clock far ahead does not count.
func (r Reader) BannedUntil(destination string, now time.Time) (until time.Time, err error) {
	_, err = r.one(`SELECT until_at FROM bans WHERE destination = ? AND since <= ?`,
		args{destination, millis(now.Add(time.Minute))}, instant{&until})
	return until, err
}

// Ban records that a service has asked to be left alone.
func (t *Tx) Ban(destination string, since, until time.Time) error {
	return t.exec(`INSERT INTO bans VALUES (?, ?, ?) ON CONFLICT (destination) DO UPDATE
		SET since = excluded.since, until_at = excluded.until_at`, destination, millis(since), millis(until))
}
