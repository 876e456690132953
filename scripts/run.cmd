@rem Installs if needed and starts TreeWeb. Takes the options of `treeweb serve`.
@"%~dp0launch.cmd" run %*
