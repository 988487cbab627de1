package web

import "testing"

func TestExposition(t *testing.T) {
	h := newHistogram(0.5, 2)
	for _, value := range []float64{0.5, 1, 7} {
		h.observe(value)
	}
	var e exposition
	e.family("wait_seconds", "histogram", "How long.")
	e.histogram(h, label("job_name", "a\"b\\日\n"))
	const want = `# HELP wait_seconds How long.
# TYPE wait_seconds histogram
wait_seconds_bucket{job_name="a\"b\\日\n",le="0.5"} 1
wait_seconds_bucket{job_name="a\"b\\日\n",le="2"} 2
wait_seconds_bucket{job_name="a\"b\\日\n",le="+Inf"} 3
wait_seconds_sum{job_name="a\"b\\日\n"} 8.5
wait_seconds_count{job_name="a\"b\\日\n"} 3
`
	if e.String() != want {
		t.Errorf("got:\n%s", e.String())
	}
}
