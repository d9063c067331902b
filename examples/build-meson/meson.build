# With asyncgen installed: meson setup build && meson compile -C build && build/mail meson.build
project('mail', 'c', meson_version: '>=0.60')

runtime = dependency('asyncgen')
asyncgen = find_program(dependency('asyncgen', native: true).get_variable('asyncgen'))

source = meson.current_source_dir() / '../mail'
sources = files(source / 'main.c', source / 'mail.c')
# The generator takes the compiler's flags from the commands that Meson writes here.
database = ['--database', meson.global_build_root() / 'compile_commands.json']

stubs = custom_target(
  input: files(source / 'async.ini', source / 'mail.h'),
  output: ['mail.async.h', 'mail.async.c', 'mail.impl.h'],
  depfile: 'mail.d',
  command: [asyncgen, '-o', '@OUTDIR@', '--depfile', '@DEPFILE@', '--settings', '@INPUT@', database],
)

# Add '--werror' after 'check' to make findings fail the build.
custom_target(
  input: sources,
  output: 'checked',
  depends: stubs,
  command: ['sh', '-c', '"$@" && touch "$0"', '@OUTPUT@', asyncgen, 'check', '@INPUT@', database],
  build_by_default: true,
)

executable('mail', sources, stubs, include_directories: '../mail', dependencies: runtime)
