package state

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// offer is all that River carries: that a job has work. Whoever takes it asks the store what work, so an offer that
// is lost or repeated does no harm.
type offer struct {
	Job string `json:"job"`
}

func (offer) Kind() string { return "work" }

type queueClient = river.Client[pgx.Tx]

var quiet = slog.New(slog.DiscardHandler)

func (s *session) inserter() (*queueClient, error) {
	return river.NewClient(riverpgxv5.New(nil), &river.Config{Schema: s.schema, Logger: quiet, FetchCooldown: river.FetchCooldownMin})
}

func (s *session) connectQueue() (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, err
	}
	config.ConnConfig, config.AfterConnect, config.MaxConns = s.config.Copy(), s.configure, 4
	return pgxpool.NewWithConfig(context.Background(), config)
}

func (s *session) migrateQueue() error {
	pool, err := s.connectQueue()
	if err != nil {
		return err
	}
	defer pool.Close()
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Schema: s.schema, Logger: quiet})
	if err == nil {
		_, err = migrator.Migrate(context.Background(), rivermigrate.DirectionUp, nil)
	}
	return err
}

// Offer tells the hosts that jobs have work, unless they have been told. With one host it does nothing.
func (t *Tx) Offer(ids ...string) error {
	if t.session == nil || len(ids) == 0 {
		return nil
	}
	ids, err := t.unoffered(ids)
	if len(ids) == 0 {
		return err
	}
	offers := make([]river.InsertManyParams, len(ids))
	for i, id := range ids {
		offers[i] = river.InsertManyParams{Args: offer{id}, InsertOpts: &river.InsertOpts{MaxAttempts: 1}}
	}
	client, err := t.session.queue()
	if err == nil {
		// The faster way is a COPY, in the middle of which the server would wait for a frozen host for ever.
		_, err = client.InsertManyTx(context.Background(), t.session.tx, offers)
	}
	return t.explain(err)
}

func (r Reader) unoffered(ids []string) ([]string, error) {
	offered := map[string]bool{}
	var id string
	query, params := `SELECT args->>'job' FROM river_job WHERE state = 'available'`, args(nil)
	if len(ids) == 1 { // as for each event of a burst
		query, params = query+` AND args @> ?`, args{asJSON(&offer{ids[0]})}
	}
	err := r.each(query, params, func() { offered[id] = true }, &id)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return offered[id] }), nil
}

// Unattended picks the jobs that no host is working on or has been offered.
func (s *Store) Unattended(ids []string) ([]string, error) {
	ids, err := s.unoffered(ids)
	if len(ids) == 0 {
		return nil, err
	}
	held := map[int64]bool{}
	var key int64
	err = s.each(`SELECT (classid::bigint << 32) | objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, nil, func() { held[key] = true }, &key)
	return slices.DeleteFunc(ids, func(id string) bool { return held[s.session.key(jobLock(id))] }), err
}

// TakeOffers has serve called for the offers that this host takes, so many at once, until stop has returned.
func (s *Store) TakeOffers(workers int, serve func(job string)) (stop func(), err error) {
	pool, err := s.session.connectQueue()
	if err != nil {
		return nil, s.explain(err)
	}
	var serving sync.RWMutex
	handlers := river.NewWorkers()
	river.AddWorker(handlers, river.WorkFunc(func(_ context.Context, job *river.Job[offer]) error {
		// River's timeout is ignored: all that it does is to clear away the offers that a dead host had taken.
		if serving.TryRLock() {
			defer serving.RUnlock()
			serve(job.Args.Job)
		}
		return nil
	}))
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Schema: s.session.schema, Logger: quiet, Workers: handlers,
		Queues:        map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 500 * time.Millisecond,
		CompletedJobRetentionPeriod: time.Minute, DiscardedJobRetentionPeriod: time.Minute,
	})
	if err == nil {
		err = client.Start(context.Background())
	}
	if err != nil {
		pool.Close()
		return nil, s.explain(err)
	}
	return func() {
		// With the connection lost, River would go on trying to report its last offers.
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		go func() {
			select {
			case <-s.session.lost:
				cancel()
			case <-ctx.Done():
			}
		}()
		_ = client.Stop(ctx) // an offer that it could not finish is made again
		serving.Lock()       // for good
		go pool.Close()
	}, nil
}
