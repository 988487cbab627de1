package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"runner/runner"
	"runner/runner/state"
)

func (a *app) statusCommand() *cobra.Command {
	var onlyHosts bool
	command := &cobra.Command{
		Use:   "status [JOB…]",
		Short: "Show each job's health",
		Example: `  runner status
  runner status --json
  runner status --hosts --json`,
		ValidArgsFunction: a.completeJobs,
		RunE: func(_ *cobra.Command, names []string) error {
			return a.withEngine(runner.Options{ReadOnly: true}, func(engine *runner.Engine) error {
				if onlyHosts {
					return a.hosts(engine)
				}
				return a.status(engine, names)
			})
		},
	}
	command.Flags().BoolVar(&onlyHosts, "hosts", false, "list only the hosts that share the state")
	return command
}

func (a *app) hosts(engine *runner.Engine) error {
	hosts, err := engine.Hosts()
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a.stdout, hosts...)
	}
	return hostTable(hosts, engine.Now()).print(a.stdout)
}

func (a *app) healths(engine *runner.Engine, names []string) ([]runner.Health, error) {
	if len(names) == 0 {
		return engine.Overview()
	}
	files, err := a.jobFiles(names)
	if err != nil {
		return nil, err
	}
	return engine.Status(files)
}

func (a *app) status(engine *runner.Engine, names []string) error {
	healths, err := a.healths(engine, names)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a.stdout, healths...)
	}
	var hosts []state.Host
	if len(names) == 0 {
		if hosts, err = engine.Hosts(); err != nil {
			return err
		}
	}
	rows := table{{"JOB", "STATUS", "LAST RUN", "NEXT", "PENDING", ""}}
	for _, health := range healths {
		status, last, note := health.Status, "-", ""
		if health.Last != nil {
			status, last, note = standing(*health.Last), clock(health.Last.Slot), explanation(*health.Last)
		}
		if health.Status == "invalid" {
			note = health.Problem
		} else if health.Problem != "" {
			note = fmt.Sprintf("edit rejected, the last good version runs: %s", health.Problem)
		}
		rows.add(health.Job, status, last, clock(health.Next), strconv.Itoa(health.Pending), note)
		const shownMonths = 2
		for _, usage := range health.Usage[max(len(health.Usage)-shownMonths, 0):] {
			rows.add("· "+usage.Month, "", "", "", "", withCost(count(usage.Tokens, "token"), usage.Cost))
		}
		for _, source := range health.Sources {
			if source.Status != "ok" {
				rows.add(strings.Join(strings.Fields("· "+source.Key+" "+source.Name+" "+source.Address), " "), source.Status, "", "", "",
					cmp.Or(source.Error, "nothing new since "+clock(source.LastItem)))
			}
		}
	}
	if len(hosts) == 0 {
		return rows.print(a.stdout)
	}
	_, err = fmt.Fprintf(a.stdout, "%s\n%s", rows, hostTable(hosts, engine.Now()))
	return err
}

func hostTable(hosts []state.Host, now time.Time) table {
	rows := table{{"HOST", "RUNS", "LABELS", "COMMIT", "SEEN", ""}}
	for _, host := range hosts {
		runs, note := "tick", ""
		if host.Daemon {
			runs = "daemon"
		}
		if host.Stopped {
			note = "stopped"
		} else if host.Behind {
			note = "its checkout is older than the one in use"
		}
		rows.add(host.Name, runs, cmp.Or(strings.Join(host.Labels, ","), "-"), cmp.Or(host.Commit[:min(len(host.Commit), 12)], "-"),
			roughly(max(now.Sub(host.Seen), 0))+" ago", note)
	}
	return rows
}
