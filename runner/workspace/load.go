package workspace

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"runner/spec"
)

// Parallel calls work for 0 to n-1, on all processors.
func Parallel(n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}

// identity is what no two jobs may share.
type identity struct {
	id, name, path string
	at             spec.Pos
	links          []spec.Link
}

func identityOf(job *spec.Job) identity {
	return identity{id: job.ID, name: job.Name, path: job.Files[0].Path, at: job.At, links: job.Links}
}

// owners says which file has each id and name.
type owners struct{ ids, names map[string]string }

func newOwners() owners { return owners{map[string]string{}, map[string]string{}} }

// claim gives a job its id and name, unless another file has one of them.
func (o owners) claim(job identity) spec.Diagnostics {
	if other, taken := o.names[job.name]; taken && other != job.path {
		return spec.Diagnostics{spec.Errorf(job.at, "duplicate-name", "%s is also the job %q; rename one of the files", other, job.name)}
	}
	if other, taken := o.ids[job.id]; taken && other != job.path {
		return spec.Diagnostics{spec.Errorf(job.at, "duplicate-name", "%s also has the id %q, and two jobs cannot share their state; change one id", other, job.id)}
	}
	o.ids[job.id], o.names[job.name] = job.path, job.path
	return nil
}

// LoadOne loads a job file as it is now. The job is nil if it has errors.
func (w *Workspace) LoadOne(file string) (job *spec.Job, problems spec.Diagnostics) {
	problems = w.Load(w.Loader(), []string{file}, func(_ int, loaded *spec.Job) spec.Diagnostics {
		job = loaded
		return nil
	})
	return job, problems
}

// Load loads the config and the given job files, and gathers all their problems. Visit is called for each job that
// has no errors, perhaps concurrently, and may add problems.
func (w *Workspace) Load(loader *spec.Loader, files []string, visit func(i int, job *spec.Job) spec.Diagnostics) spec.Diagnostics {
	config, problems := loader.Config()
	found := make([]spec.Diagnostics, len(files))
	identities := make([]identity, len(files))
	Parallel(len(files), func(i int) {
		job, own := loader.Job(config, files[i])
		if config.Unreadable { // what it might define cannot be missed
			own = slices.DeleteFunc(own, func(d spec.Diagnostic) bool {
				return d.Rule == "unknown-name" || d.Rule == "required" || d.Rule == "timezone"
			})
		} else if !own.Failed() {
			own = append(own, visit(i, job)...)
		}
		found[i], identities[i] = own, identityOf(job)
	})
	taken, related := newOwners(), newRelations(loader, config, sync.OnceValue(w.Names))
	for i := range files {
		problems = append(append(problems, found[i]...), taken.claim(identities[i])...)
		problems = append(problems, related.check(identities[i].name, identities[i].links)...)
	}
	return problems.Sorted()
}
