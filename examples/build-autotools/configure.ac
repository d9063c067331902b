# With asyncgen installed: autoreconf -i && ./configure && make && ./mail configure.ac
AC_INIT([mail], [1.0])
AM_INIT_AUTOMAKE([foreign -Wall])
AC_PROG_CC

PKG_CHECK_MODULES([ASYNCGEN], [asyncgen])
# When cross-compiling, the generator is the build machine's, and is told the target.
AS_IF([test "$cross_compiling" = yes],
  [AC_PATH_PROG([ASYNCGEN], [asyncgen])
   AC_SUBST([ASYNCGEN_TARGET], [--target=$host_alias])],
  [PKG_CHECK_VAR([ASYNCGEN], [asyncgen], [asyncgen])])
AS_IF([test -z "$ASYNCGEN"], [AC_MSG_ERROR([the asyncgen command was not found; set ASYNCGEN])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
