"""Pictures, charts, reports and code made from trees and rules."""
