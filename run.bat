@echo off
rem Windows: double-click this to start tdlab. It sets up what is missing, and takes the arguments of ./run.
setlocal
set "UV_PROJECT_ENVIRONMENT=%~dp0.venv"
set "SCRIPTS=%~dp0.venv\Scripts"
set "WANTED=--no-dev"
if "%~1"=="test-suite" set "WANTED=--all-extras"

set "UV=uv"
uv --version >nul 2>&1 && goto sync
set "UV=%~dp0.tools\bin\uv.exe"
if exist "%UV%" goto sync
echo Getting uv, which installs tdlab's libraries. 1>&2
set "PYTHON=py -3"
py -3 --version >nul 2>&1 || set "PYTHON=python"
%PYTHON% -m pip install --quiet --disable-pip-version-check --target "%~dp0.tools" uv 1>&2
if exist "%UV%" goto sync
echo That needs the internet and Python 3 with pip. Or install uv yourself: https://docs.astral.sh/uv/ 1>&2
goto failed

:sync
"%UV%" sync --project "%~dp0." --frozen --inexact %WANTED% 1>&2 || goto failed
if "%~1"=="" goto window
if "%~1"=="test-suite" goto tests
"%SCRIPTS%\tdlab.exe" %*
exit /b %errorlevel%

:window
start "" "%SCRIPTS%\tdlab-window.exe"
exit /b 0

:tests
cd /d "%~dp0"
"%SCRIPTS%\python.exe" -m pytest --numprocesses 2 --dist loadfile %2 %3 %4 %5 %6 %7 %8 %9
exit /b %errorlevel%

:failed
rem After a double-click the console would close before anyone had read it.
if "%~1"=="" pause
exit /b 2
