import { testShareOfCases } from "./scorecard.ts";

testShareOfCases(2);
