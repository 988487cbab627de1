package spec

import (
	"net/url"
	"strings"
)

func (c *Config) checkDashboard(d *decoder, root value) {
	if c.Dashboard == "" || strings.Contains(string(c.Dashboard), "${") {
		return
	}
	address, err := url.Parse(string(c.Dashboard))
	if err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != "" && address.User == nil &&
		strings.Trim(address.Path, "/")+address.RawQuery+address.Fragment == "" {
		return
	}
	keys, _ := d.mapping(root)
	key, _ := keys.find("dashboard")
	d.errorf(key.at, "value", "dashboard takes an address with no path, such as https://runner.example.com")
}
