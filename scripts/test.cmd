@rem Installs if needed and runs the tests. Takes pytest's options.
@"%~dp0launch.cmd" test %*
