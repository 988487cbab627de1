package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"runner/runner"
	"runner/runner/work"
)

// serving are the flags that tick and daemon share.
type serving struct{ stopTimeout time.Duration }

func (s *serving) flags(command *cobra.Command) *cobra.Command {
	command.Flags().DurationVar(&s.stopTimeout, "stop-timeout", time.Minute, "how long running jobs may take to finish after SIGTERM")
	return command
}

func (a *app) tickCommand() *cobra.Command {
	var s serving
	return s.flags(&cobra.Command{
		Use:   "tick",
		Short: "Run what is owed, and exit when idle",
		Long: `Run what is owed, keep starting what falls due meanwhile, and exit when idle. Call it from cron or a
systemd timer. If all goes well, it prints only what stdout sinks send.`,
		Example: `  runner tick
  * * * * * runner --jobs /srv/reports/jobs.d tick`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			r := &reporter{app: a, log: a.logger(slog.LevelWarn)}
			return r.exit(s.serve(r, (*runner.Engine).Tick))
		},
	})
}

func (a *app) daemonCommand() *cobra.Command {
	var s serving
	return s.flags(&cobra.Command{
		Use:   "daemon",
		Short: "Run jobs on time, and follow their edits",
		Long: `Run jobs on time, and follow the edits to their files. On SIGTERM it starts nothing more and lets the
running jobs finish; a second signal stops them, and the next start resumes them.`,
		Example: `  runner --jobs /srv/reports/jobs.d daemon`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return s.serve(&reporter{app: a, log: a.logger(slog.LevelInfo)}, (*runner.Engine).Daemon)
		},
	})
}

func (s *serving) serve(r *reporter, loop func(*runner.Engine, context.Context) error) error {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	return r.withEngine(runner.Options{Log: r.log, Report: r.report}, func(engine *runner.Engine) error {
		ctx, cancel := context.WithCancelCause(context.Background())
		defer cancel(nil)
		go func() {
			select {
			case <-signals:
			case <-ctx.Done():
			}
			engine.Drain()
			select {
			case <-signals:
			case <-time.After(s.stopTimeout):
			case <-ctx.Done():
			}
			cancel(work.ErrShutdown)
		}()
		return loop(engine, ctx)
	})
}
