# shellcheck shell=bash
# Starts a PostgreSQL server of its own for the ledger's tests, and exports TESTIMONY_TEST_POSTGRES. It listens on
# loopback only, and stops and removes itself when the shell that sourced this file has ended.

start_postgresql() {
  local bin folder password port owner=()
  if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
    if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
      echo "PostgreSQL is not installed, so its tests will be skipped." >&2
      return
    fi
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends postgresql >/dev/null
  fi
  bin="$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)"
  folder="$(mktemp -d /tmp/testimony-postgresql.XXXXXX)"
  password="$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
  echo "$password" >"$folder/password"
  # The server refuses to run as root.
  if ((EUID == 0)); then
    chown -R postgres "$folder"
    owner=(runuser -u postgres --)
  fi
  local as_owner=(env --chdir="$folder" "${owner[@]}")

  "${as_owner[@]}" "$bin/initdb" --pgdata=data --username=tests --pwfile=password --auth=scram-sha-256 \
    --encoding=UTF8 --locale=C.UTF-8 --no-sync >/dev/null
  for port in $(shuf -i 20000-29999 -n 5); do
    if "${as_owner[@]}" "$bin/pg_ctl" start --pgdata=data --log=log --wait --silent \
      --options="-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"; then
      export TESTIMONY_TEST_POSTGRES="postgres://tests:$password@127.0.0.1:$port/postgres"
      (
        tail --pid=$$ -f /dev/null
        "${as_owner[@]}" "$bin/pg_ctl" stop --pgdata=data --mode=immediate
        rm -rf "$folder"
      ) </dev/null >/dev/null 2>&1 &
      disown
      return
    fi
  done
  cat "$folder/log" >&2
  return 1
}

if [[ -z "${TESTIMONY_TEST_POSTGRES:-}" ]]; then start_postgresql; fi
