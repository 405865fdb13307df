from bt.compat.command import main

raise SystemExit(main())
