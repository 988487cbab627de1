package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"runner/runner/crontab"
	"runner/runner/scaffold"
	"runner/spec"
	"runner/spec/schedule"
)

// group makes a command that only holds others, and refuses a name that none of them has.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Example: members[0].Example, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	command.AddCommand(members...)
	return command
}

func currentUser() string {
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return ""
}

func (a *app) importCommand() *cobra.Command {
	var o crontab.Options
	command := &cobra.Command{
		Use:   "crontab [FILE|-]",
		Short: "Turn a crontab into jobs",
		Long: `Turn a crontab into jobs that mean the same, and list what could not be carried over. Without a file it
reads crontab -l. It overwrites nothing, and leaves the crontab as it is.`,
		Example: `  runner import crontab
  runner import crontab /etc/cron.d/reports --user www-data
  ssh db1 crontab -l | runner import crontab - --timezone Europe/Berlin`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if o.Zone != "" {
				if _, err := schedule.LoadZone(o.Zone); err != nil {
					return usageError(fmt.Errorf("--timezone: %w", err))
				}
			}
			text, err := readCrontab(args, command.InOrStdin())
			if err != nil {
				return err
			}
			if !command.Flags().Changed("system") && len(args) > 0 {
				file, _ := filepath.Abs(args[0])
				o.System = o.User != "" || file == "/etc/crontab" || filepath.Dir(file) == "/etc/cron.d" || crontab.HasUserColumn(text)
				if o.System {
					a.note("read as a system crontab, with a user before each command; if it is none, use --system=false")
				}
			}
			return a.importCrontab(text, o)
		},
	}
	command.Flags().BoolVar(&o.System, "system", false, "each entry names a user, as in /etc/crontab (default: detected)")
	command.Flags().StringVar(&o.User, "user", "", "take this `user`'s entries from a system crontab (default: you)")
	command.Flags().StringVar(&o.Zone, "timezone", "", "the schedules' `zone` (default: CRON_TZ, else this host's)")
	return group("import", "Turn another scheduler's entries into jobs", command)
}

func readCrontab(args []string, stdin io.Reader) (string, error) {
	if len(args) == 0 {
		listed, err := exec.Command("crontab", "-l").Output()
		if exit, ran := errors.AsType[*exec.ExitError](err); ran {
			err = fmt.Errorf("%s (%w)", strings.TrimSpace(string(exit.Stderr)), err)
		}
		if err != nil {
			return "", fmt.Errorf("crontab -l: %w; name a file, or - for standard input", err)
		}
		return spec.DecodeText(listed)
	}
	if args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return "", usageError(err)
		}
		defer file.Close()
		stdin = file
	}
	saved, err := io.ReadAll(io.LimitReader(stdin, spec.MaxFileSize+1))
	if err != nil {
		return "", err
	}
	if len(saved) > spec.MaxFileSize {
		return "", fmt.Errorf("the crontab is larger than %d MiB; import it in parts", spec.MaxFileSize>>20)
	}
	return spec.DecodeText(saved)
}

func (a *app) importCrontab(text string, o crontab.Options) error {
	env, problems := a.workspace.Env()
	if problems.Failed() {
		return errors.New(problems.Summary())
	}
	o.User, o.HostZone, o.Loader, o.Saved = cmp.Or(o.User, currentUser()), sync.OnceValues(crontab.HostZone), a.workspace.Loader(), env.Saved
	imported, err := crontab.Convert(text, o)
	if err != nil {
		return err
	}
	folder := &scaffold.Folder{Root: a.workspace.Root}
	if len(imported.Env) > 0 {
		folder.IgnorePrivate()
		folder.AddLines(spec.EnvFile, imported.Env...)
	}
	for _, job := range imported.Jobs {
		folder.Create(scaffold.File(job))
	}
	if err := a.printChanges(folder); err != nil {
		return err
	}
	for _, note := range imported.Notes {
		a.note(note.String())
	}
	if len(imported.Jobs) == 0 {
		return errors.New("the crontab has no entry that could become a job")
	}
	a.note(count(len(imported.Jobs), "job") + " imported. Take them out of the crontab before the runner starts, or both will run them")
	return nil
}

// note tells the user something beside the result.
func (a *app) note(text string) {
	if a.json {
		_ = printJSON(a.stderr, map[string]string{"note": text}) // a failed write to stderr has nowhere to be reported
	} else {
		fmt.Fprintln(a.stderr, printable(text))
	}
}

// printChanges lists what was written, even if an error then ended the writing.
func (a *app) printChanges(folder *scaffold.Folder) error {
	if a.json {
		return cmp.Or(printJSON(a.stdout, folder.Changes...), folder.Err)
	}
	var rows table
	for _, change := range folder.Changes {
		rows.add(string(change.Action), change.Path)
	}
	return cmp.Or(rows.print(a.stdout), folder.Err)
}
