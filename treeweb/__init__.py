"""TreeWeb: decision trees and readable rules from a spreadsheet."""
