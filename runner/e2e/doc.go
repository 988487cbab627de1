// Package e2e tests the built binary as its users drive it, against loopback services.
//
// A test makes a workspace (newWorkspace), gives it services (model, robot, feed) and jobs (job), and runs commands
// in it (run, once, tick, daemon). Days pass with --now, and whatever takes real time is awaited with waitUntil.
package e2e
