// Bench measures the runner side by side with in-memory APScheduler 3 and with the floor, a bare Go program that
// does the same reads and POSTs. It prints a Markdown table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

func main() {
	log.SetFlags(0)
	only := flag.String("only", "", "measure only the row of this `name`")
	runs := flag.Int("runs", 5, "how many runs each median is taken from")
	slow := flag.Bool("slow", false, "include idle-cpu, which takes a minute for each program")
	flag.Parse()
	if *runs < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := bench(*only, *runs, *slow); err != nil {
		log.Fatal(err)
	}
}

func bench(only string, runs int, slow bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := newLab(ctx)
	if err != nil {
		return err
	}
	defer l.close()
	var names []string
	var results []result
	for _, define := range rows {
		r := define(l)
		names = append(names, r.name)
		if ctx.Err() == nil && (r.name == only || only == "" && (slow || !r.slow)) {
			log.Println("measuring", r.name)
			results = append(results, r.measure(runs, l.python != ""))
		}
	}
	if len(results) == 0 {
		return fmt.Errorf("there is no row %q; use one of: %s", only, strings.Join(names, ", "))
	}
	fmt.Printf("%s\nRuns per median: %d. %s\n", table(results), runs, l.describe())
	failures := []error{ctx.Err()}
	for _, r := range results {
		failures = append(failures, r.failure())
	}
	return errors.Join(failures...)
}
