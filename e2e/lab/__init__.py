"""A local cluster for the tests and the demo: real servers on loopback, and the operator as a black box.

| module       | job                                                                  |
|--------------|----------------------------------------------------------------------|
| `scenario`   | `Lab`: one scenario's cluster, Prometheus, ledger and operators      |
| `cluster`    | etcd, kube-apiserver and kube-controller-manager, and their clean-up |
| `api`        | requests to the API server                                           |
| `audit`      | what the operator asked of the API server                            |
| `pki`        | a certificate authority                                              |
| `kubelet`    | a stand-in that marks pods ready                                     |
| `slark`      | stand-ins for slark's Deployments                                    |
| `prometheus` | the server; `samples` makes history to load into it                  |
| `operator`   | the binary, as a daemon and as a command                             |
| `clock`      | hours, timestamps, and a clock that a test can move                  |
| `objects`    | BillingItems, CostModels and slark configs in few words              |
| `hami`       | a few teams' daily jobs, as HAMi's scheduler would export them       |
| `exporters`  | the catalog's items, scrapable exporters, and rules run in the past  |
| `tenants`    | ServiceAccounts with a tenant's or finance's rights                  |
| `oracle`     | the arithmetic of a bill, done independently of the operator         |
| `rating`     | the same for a month's invoices                                      |
| `invoices`   | Contracts, months, and the invoices that a ledger and a cluster hold |
| `january`    | a month that is ready to be closed                                   |
| `budgets`    | Budgets, and what they show                                          |
| `focus`      | the FOCUS export, and the specification's rules on nulls and sums    |
| `history`    | hours of usage, and an operator whose clock stands at their end      |
| `doctor`     | that command's lines, and samples around the present for it to find  |
| `ledger`     | what a ledger holds, and accepting one that the operator refuses     |
| `postgresql` | the other back end of the ledger                                     |
| `pgbouncer`  | a pooler in front of it, which can fail over                         |
| `release`    | what a release left behind, and the hours in which it ran            |
| `snapshot`   | objects with their statuses, saved from one cluster for another      |
| `answers`    | what commands and routes give, held against a release's              |
| `gateway`    | a proxy that injects faults; `stub` is a server that only has faults |
| `stores`     | that proxy with the limits of a cloud's managed store                |
| `victoria`   | VictoriaMetrics, in place of Prometheus                              |
| `newest`     | proof that the newest Prometheus and SQLite are the ones in use      |
| `chart`      | the Helm chart, rendered, and its pod as local processes             |
| `argocd`     | the health checks, run in Lua                                        |
| `reader`     | follows the guides, command by command                               |
| `monitoring` | a ServiceMonitor as scrape jobs, and Alertmanager with a webhook     |
| `issuer`     | a small OpenID Connect issuer                                        |
| `browser`    | headless Chromium, over WebDriver                                    |
| `dashboard`  | the page in that browser, and what a reader finds on it              |
| `process`    | children that die with their parent                                  |
| `web`        | one HTTP request                                                     |
| `wait`       | waiting on conditions                                                |
"""
