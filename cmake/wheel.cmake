# What pip installs beside the Python files of frontends/python/mkfan.
install(TARGETS mkfan DESTINATION mkfan/bin)
install(DIRECTORY machines/examples DESTINATION mkfan PATTERN .env EXCLUDE)
