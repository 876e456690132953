@echo off
rem Finds a Python for launch.py. Each is tried, since "python" may only lead to the Store.
setlocal
set "python="
call :try py -3.15
call :try py
call :try python
if defined python goto launch
echo TreeWeb needs Python 3.15 or later: https://www.python.org/downloads/ 1>&2
exit /b 1

:try
if defined python exit /b
call %* -c pass <nul >nul 2>nul
if %errorlevel% equ 0 set "python=%*"
exit /b

:launch
%python% "%~dp0launch.py" %*
