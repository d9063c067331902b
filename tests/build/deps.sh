#!/bin/sh
# `make deps`, with mock package tools on a PATH that holds no real ones.
. tests/support/installed.sh
mkdir tools
for tool in cat dirname env find grep ls make mkdir sed sh sort touch; do
    ln -s "$(command -v $tool)" tools/
done

mock() {
    printf '#!/bin/sh\n%s\n' "$2" >"$WORK/tools/$1"
    chmod +x "$WORK/tools/$1"
}

# machine USER_ID MISSING_PACKAGE...
machine() {
    mock id "echo $1"
    shift
    printf '%s\n' "$@" >"$WORK/missing"
    : >"$WORK/calls"
    mock dpkg-query "if grep -qx -- \"\$3\" $WORK/missing; then exit 1; fi; echo ' installed '"
    mock apt-get "echo \"apt-get \$*\" >>$WORK/calls; case \$* in *install*) : >$WORK/missing ;; esac"
    mock systemctl "exit 1"
    mock update-rc.d "echo \"update-rc.d \$*\" >>$WORK/calls"
    mock sudo "echo sudo >>$WORK/calls; exec \"\$@\""
}

# The goal `probe` passes only if nothing was missing when make read its files.
cat >probe.mk <<-END
	MISSING_WHEN_READ := \$(shell cat $WORK/missing)
	probe: ; @test -z '\$(MISSING_WHEN_READ)'
END

mocked_make() {
    PATH=$WORK/tools make -s -C "$ROOT" -f Makefile -f "$WORK/probe.mk" BUILD="$WORK/build" "$@"
}

installs() {
    cat calls
    [ "$(sed -n 's/.*--no-install-recommends //p' calls)" = "$1" ]
}

installs_what_is_missing() {
    machine 0 m4 libcunit1-dev clang-tidy
    mocked_make deps && installs "libcunit1-dev m4" && ! grep sudo calls
}

installs_nothing_twice() {
    machine 1000
    mocked_make deps deps-ci deps-bench && [ ! -s calls ]
}

uses_sudo() {
    machine 1000 clang-tidy
    mocked_make deps-ci && installs clang-tidy && grep -q sudo calls
}

explains_a_missing_sudo() {
    machine 1000 m4
    rm tools/sudo
    says 2 "As root, run: apt-get install m4" mocked_make deps
}

installs_before_other_goals() {
    machine 0 m4 cmake
    mocked_make -j8 probe deps && installs "cmake m4"
}

installs_less_for_the_runtime() {
    machine 0 libinih-dev m4 cmake libjson-c-dev libsqlite3-dev libpq-dev
    mocked_make -o runtime deps runtime && installs libinih-dev
}

# goal_installs PACKAGES GOAL [POSTGRESQL]
goal_installs() {
    machine 0 libinih-dev libjson-c-dev libpq-dev m4 postgresql pgbouncer
    mocked_make -o "$2" deps "$2" POSTGRESQL="${3:-yes}" && installs "$1"
}

# An apt-get whose packages, as Debian's do, create a cluster and start and restart servers. It gives
# them the PATH that it is told to, in which the mocks take the place of the system's folders.
serving_machine() {
    machine "$@"
    for tool in pg_createcluster invoke-rc.d deb-systemd-invoke; do
        mock $tool "echo \"reached $tool\" >>$WORK/calls"
    done
    mock apt-get "case \$* in *install*) ;; *) exit ;; esac
        for word; do
            case \$word in DPkg::Path=*) PATH=\$(echo \"\${word#*=}\" | sed 's|/usr/sbin:.*|$WORK/tools|') ;; esac
        done
        cd / && pg_createcluster 15 main && invoke-rc.d postgresql start &&
            deb-systemd-invoke restart pgbouncer.service && : >$WORK/missing && exit \${APT_STATUS:-0}"
}

install_servers() {
    PATH=$WORK/tools sh "$ROOT/mk/install-packages.sh" postgresql pgbouncer prometheus
}

touches_no_server() {
    serving_machine 1000 postgresql pgbouncer prometheus
    install_servers && [ ! -s missing ] && ! grep reached calls
}

shows_the_output_of_apt_only_if_it_fails() {
    serving_machine 0 postgresql
    [ "$(install_servers 2>&1)" = "Installing postgresql" ] || return
    serving_machine 0 postgresql
    export APT_STATUS=100
    says 100 "Skipping: pg_createcluster 15 main" install_servers
}

disables() {
    cat calls
    [ "$(sed -n 's/^update-rc.d \(.*\) disable$/\1/p' calls | xargs)" = "$1" ]
}

keeps_new_servers_from_booting() {
    serving_machine 0 postgresql pgbouncer prometheus
    install_servers && disables "pgbouncer prometheus" || return
    serving_machine 0 prometheus
    export APT_STATUS=100
    ! install_servers && disables prometheus
}

leaves_the_users_services_enabled() {
    serving_machine 0 pgbouncer
    install_servers && disables pgbouncer || return
    serving_machine 0 pgbouncer prometheus
    mock systemctl '[ "$3" = prometheus ]'
    install_servers && disables pgbouncer
}

stops_if_apt_fails() {
    machine 0 m4
    mock apt-get "exit 100"
    ! mocked_make -j8 -o runtime deps runtime clean && [ -d build ]
}

installs_only_when_asked() {
    machine 0 m4
    mocked_make -n deps probe && ! mocked_make probe && [ ! -s calls ]
}

names_the_packages_elsewhere() {
    machine 0
    rm tools/apt-get
    says 0 "libinih-dev" mocked_make deps
}

check "only what is missing is installed" installs_what_is_missing
check "with nothing missing, neither apt-get nor sudo runs" installs_nothing_twice
check "a user goes through sudo" uses_sudo
check "without sudo, the command is shown" explains_a_missing_sudo
check "other goals are planned after the installation" installs_before_other_goals
check "the runtime alone needs neither libclang nor m4" installs_less_for_the_runtime
check "the demo needs no database" goal_installs "libinih-dev m4" demo
check "the crash demo needs no server" goal_installs "libinih-dev libjson-c-dev libpq-dev m4" crash-demo
check "the durable library needs no generator" \
    goal_installs "libinih-dev libjson-c-dev libpq-dev" install-durable
check "POSTGRESQL=no needs no libpq" goal_installs "libinih-dev libjson-c-dev m4" install no
check "the tests need PostgreSQL" goal_installs "libinih-dev libjson-c-dev libpq-dev m4 postgresql" test
check "what apt says is shown only if it fails" shows_the_output_of_apt_only_if_it_fails
check "no server is started or stopped, and no cluster is made" touches_no_server
check "new servers do not start at boot, even if apt fails" keeps_new_servers_from_booting
check "services that were there stay enabled" leaves_the_users_services_enabled
check "a failed installation stops the other goals" stops_if_apt_fails
check "a dry run and other goals install nothing" installs_only_when_asked
check "another system is told the packages" names_the_packages_elsewhere
finish
